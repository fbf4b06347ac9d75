// What any text in an entry can give away, whichever program reads it.
import { posix } from "node:path"
import { findHidden } from "@bulkhead-mcp/redaction"
import type { Flag } from "./finding.ts"

const SENSITIVE = new RegExp(
  `(?:^|/)(?:${[
    String.raw`\.(?:ssh|gnupg|aws|azure|kube|password-store|mozilla|netrc|npmrc|pypirc|pgpass|my\.cnf|vault-token)`,
    String.raw`\.(?:git-credentials|credentials\.json|claude\.json|terraform\.d|(?:cargo|gem)/credentials[.\w]*|m2/settings\.xml)`,
    String.raw`\.(?:bash_history|zsh_history|bashrc|zshrc|zshenv|bash_profile|zprofile|profile)`,
    String.raw`\.config/(?:gcloud|gh|op|rclone|sops|google-chrome|chromium|autostart|fish|systemd)`,
    String.raw`\.docker/config\.json|\.local/(?:share/keyrings|state/bulkhead)`,
    String.raw`id_(?:rsa|dsa|ecdsa|ed25519)|authorized_keys|claude_desktop_config\.json|\.cursor/mcp\.json|wallet\.dat`,
    "library/(?:keychains|cookies|launchagents)|google/chrome/(?:user data|default)|microsoft/credentials",
    String.raw`etc/(?:shadow|passwd|sudoers(?:\.d)?|ssh|crontab|cron\.\w+)|proc/\w+/environ`,
  ].join("|")})(?:$|[/*])`,
  "i",
)
/** A disk as Windows, WSL and Docker Desktop spell it. */
const DISK = "(?:[a-z]:|/mnt/[a-z]|/host_mnt(?:/[a-z])?)"
const HOME = String.raw`~|\$HOME|\$\{(?:env:)?(?:HOME|USERPROFILE|userHome)\}|%USERPROFILE%|/root|${DISK}?/(?:home|Users)(?:/(?!Shared|Public)[^/]+)?`
const EVERYTHING = new RegExp(
  String.raw`^(?:(?:${HOME})(?:/(?:\.config|Library|AppData))?/?|/etc/?|/|[a-z]:/|(?=/)${DISK}/?)$`,
  "i",
)
/** Names under which `/` or a home directory is no grant. */
const NAMES_NO_GRANT =
  /(?:base|api|mount|http).?path|prefix|endpoint|url|route|separator|^(?:.*_)?(?:HOME|PWD|USERPROFILE)$/i
/** Indentation, as in JSON that is passed as one argument, is no padding. */
const PADDING = /(?<!\s)[^\S\r\n]{24}|\s{64}/
const LOOK_ALIKES = "аеорсухіјѕԁӏАВЕКМНОРСТХІЈЅοινρΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
const OTHER_LETTER = new RegExp(String.raw`(?![${LOOK_ALIKES}])[\p{sc=Cyrillic}\p{sc=Greek}]`, "u")
const MIXED = new RegExp(`[A-Za-z][${LOOK_ALIKES}]|[${LOOK_ALIKES}][A-Za-z]`)
const LOCAL_HOST = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0|host\.docker\.internal)$/

const slashed = (text: string) => text && posix.normalize(text.replaceAll("\\", "/"))

/** The root, a whole home directory, or all the settings in one. */
export const isEverything = (path: string): boolean => EVERYTHING.test(slashed(path))

export const isSensitive = (path: string): boolean => SENSITIVE.test(slashed(path))

/** Judges the value of a variable or an option, which may be a list. */
export function inspectWholeFolder(name: string, value: string, flag: Flag): void {
  if (NAMES_NO_GRANT.test(name)) return
  for (const path of value.split(/[,;]/).filter(isEverything))
    flag("sensitive-path", path, "This is a whole home directory or disk, with every key in it.")
}

export function inspectWholeFolders(words: readonly string[], flag: Flag): void {
  for (const [at, word] of words.entries()) {
    const before = words[at - 1] ?? ""
    const [, name = before.startsWith("-") ? before : "", value = word] = /^([\w-]+)=(.*)$/s.exec(word) ?? []
    inspectWholeFolder(name, value, flag)
  }
}

/** A word that could pass for a Latin one. `50μs` and a Russian word with a Latin prefix cannot. */
const hasLookAlike = (text: string) =>
  MIXED.test(text) && text.split(/\P{L}+/u).some((word) => MIXED.test(word) && !OTHER_LETTER.test(word))

export function inspectPaths(text: string, flag: Flag): void {
  const parts = text.split(/[\s"'`;|&<>()=,@]+|:(?![\\/])|:(?=\/[^/])/).filter(isSensitive)
  for (const part of parts.length === 0 && isSensitive(text) ? [text] : parts)
    flag("sensitive-path", part, "Keys, passwords or start-up files are kept there.")
}

export function inspectHidden(text: string, flag: Flag, where: string): void {
  const hidden = findHidden(text)[0]?.codePoint ?? (/\r(?!\n)|[\u2028\u2029]/.test(text) && "a stray line end")
  if (hidden)
    flag("hidden-text", where, `It holds a character that cannot be seen, or that rewrites the screen: ${hidden}.`)
  if (PADDING.test(text.trimEnd())) flag("hidden-text", where, "A long run of blanks pushes the rest out of sight.")
  if (hasLookAlike(text))
    flag("hidden-text", where, "A word mixes Latin letters with look-alikes from another alphabet.")
}

export function inspectUrls(text: string, flag: Flag): void {
  for (const [found] of text.matchAll(/\b(?:http|ws):\/\/[^\s"'/?#]+/gi)) {
    const url = URL.parse(found.replace(/:\$.*/, ""))
    if (url && !LOCAL_HOST.test(url.hostname) && !url.hostname.includes("$"))
      flag("plain-http", `${url.protocol}//${url.host}`, "Anyone on the way can read and change this traffic.")
  }
}
