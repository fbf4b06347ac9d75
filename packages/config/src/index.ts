export { type Environment, fillFromEnvironment } from "./environment.ts"
export { type ConfigOptions, parseConfig, readConfig, readConfigBytes } from "./file.ts"
export { type Parsed, type Path, parseText } from "./parse.ts"
export { type Problem, refuse } from "./problems.ts"
