// Where nifti1.h and nifti2.h put each field. Analyze 7.5 shares the NIfTI-1 fields up to scl_inter.
const BYTES = { Uint8: 1, Int16: 2, Int32: 4, BigInt64: 8, Float32: 4, Float64: 8 };
type FieldType = keyof typeof BYTES;

/** The offset and type in NIfTI-1, then in NIfTI-2. */
const FIELDS = {
  sizeof_hdr: [0, "Int32", 0, "Int32"],
  dim: [40, "Int16", 16, "BigInt64"],
  intent_code: [68, "Int16", 504, "Int32"],
  datatype: [70, "Int16", 12, "Int16"],
  bitpix: [72, "Int16", 14, "Int16"],
  pixdim: [76, "Float32", 104, "Float64"],
  vox_offset: [108, "Float32", 168, "BigInt64"],
  scl_slope: [112, "Float32", 176, "Float64"],
  scl_inter: [116, "Float32", 184, "Float64"],
  xyzt_units: [123, "Uint8", 500, "Int32"],
  toffset: [136, "Float32", 216, "Float64"],
  qform_code: [252, "Int16", 344, "Int32"],
  sform_code: [254, "Int16", 348, "Int32"],
  quatern: [256, "Float32", 352, "Float64"],
  qoffset: [268, "Float32", 376, "Float64"],
  srow: [280, "Float32", 400, "Float64"],
  magic: [344, "Uint8", 4, "Uint8"],
  /** SPM's use of Analyze's `originator`. */
  origin: [253, "Int16", 0, "Int16"],
} satisfies Record<string, [number, FieldType, number, FieldType]>;

export const HEADER_BYTES = { 1: 348, 2: 540 };

type FieldName = keyof typeof FIELDS;

export interface Fields {
  get(name: FieldName, index?: number): number;
  set(name: FieldName, ...values: number[]): void;
}

export function fieldsOf(bytes: Uint8Array, version: 1 | 2, littleEndian: boolean): Fields {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const placeOf = (name: FieldName, index: number): [number, FieldType] => {
    const [offset, type] = FIELDS[name].slice(2 * version - 2) as [number, FieldType];
    return [offset + index * BYTES[type], type];
  };
  return {
    get(name, index = 0) {
      const [offset, type] = placeOf(name, index);
      return Number(view[`get${type}`](offset, littleEndian));
    },
    set(name, ...values) {
      for (const [index, value] of values.entries()) {
        const [offset, type] = placeOf(name, index);
        if (type === "BigInt64") view.setBigInt64(offset, BigInt(value), littleEndian);
        else view[`set${type}`](offset, value, littleEndian);
      }
    },
  };
}
