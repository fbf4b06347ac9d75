// Made-up secrets, put together at run time so that no file looks as if it held a real one.
import { createHash, generateKeyPairSync } from "node:crypto"

export const noise = (length, seed = "") =>
  createHash("shake256", { outputLength: 2 * length })
    .update(`${length}${seed}`)
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length)

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url")

export const githubToken = ["ghp", noise(36)].join("_")
export const jwt = [base64url({ alg: "RS256" }), base64url({ sub: "acme-admin" }), noise(86)].join(".")
export const keyPair = generateKeyPairSync("ec", { namedCurve: "P-256" })
export const pem = keyPair.privateKey.export({ type: "pkcs8", format: "pem" })

export const vendorKeys = [
  githubToken,
  jwt,
  ["github", "pat", noise(22), noise(59)].join("_"),
  ["glpat", noise(20)].join("-"),
  ["AK", "IA", noise(16).toUpperCase()].join(""),
  ["AI", "za", noise(35)].join(""),
  ["ya29", noise(80)].join("."),
  ["xoxb", "1234567890", noise(24)].join("-"),
  ["sk", "live", noise(24)].join("_"),
  ["whsec", noise(32)].join("_"),
  ["sk", noise(48)].join("-"),
  ["sk", "ant", "api03", noise(12), noise(80)].join("-"),
  ["hf", noise(34)].join("_"),
  ["npm", noise(36)].join("_"),
  ["SG", noise(22), noise(43)].join("."),
  ["hvs", noise(90)].join("."),
  ["$6", noise(16), noise(86)].join("$"),
  ["pbkdf2_sha256", "600000", noise(22), noise(43)].join("$"),
  ["tvly", noise(32)].join("-"),
  ["$2b", "12", noise(53)].join("$"),
  Buffer.from(pem).toString("base64"),
]
