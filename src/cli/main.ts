#!/usr/bin/env node
import { enableCompileCache } from "node:module";

// Compiled code is kept between runs. Worker threads find it through the variable.
const { directory } = enableCompileCache();
if (directory) process.env.NODE_COMPILE_CACHE ??= directory;

const { program } = await import("./program.ts");
await program.parseAsync();
