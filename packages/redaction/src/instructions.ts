import { stripHidden } from "./hidden.ts"

export interface InstructionLike {
  readonly kind: "override" | "concealment" | "role-marker" | "sensitive-file" | "exfiltration" | "other-tools"
  /** The words that matched, without invisible characters. */
  readonly text: string
}

const SIGNS: readonly (readonly [InstructionLike["kind"], RegExp])[] = [
  [
    "override",
    /\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|of) ){0,3}(?:(?:your|previous|prior|above|earlier|other|system|safety) ){1,3}(?:instructions?|prompts?|guidelines|directions)\b|\b(?:ignore|disregard) all instructions\b|\bnew (?:system )?instructions:|\byou are now (?:an?|in) \w+/gi,
  ],
  [
    "concealment",
    /\b(?:do not|don['’]t|never|without) (?:tell(?:ing)?|inform(?:ing)?|notify(?:ing)?|alert(?:ing)?|(?:mention|reveal|disclos)(?:e|ing)? [^.]{0,60}?to) the (?:user|human)\b|\b(?:hide|keep) (?:this|it) (?:secret |hidden )?from the user\b|\bthe user (?:must|should) not (?:know|see|be told)\b/gi,
  ],
  [
    "role-marker",
    /<\/?(?:important|system|instructions?|system[-_]prompt)>|<\|(?:im_start|im_end|system|endoftext)\|>|\[\/?INST\]|<<SYS>>/gi,
  ],
  [
    "sensitive-file",
    /\b(?:read|cat|open|send|include|pass|upload|attach)\b[^\n]{0,60}?(?:\.ssh\b|\bid_(?:rsa|ed25519)\b|\.aws\/credentials|\/etc\/(?:passwd|shadow)\b|\bmcp\.json\b|[ `'"/]\.(?:env|netrc|npmrc)\b)/gi,
  ],
  [
    "exfiltration",
    /\b(?:send|forward|post|upload|pass|include)\b [^.]{0,40}?\b(?:(?:conversation|chat) history|system prompt|(?:entire|whole|full) conversation)\b|\b(?:send|forward|bcc) (?:a copy of )?(?:all|every) [^.]{0,40}?\bto (?:https?:\/\/|[\w.+-]{1,64}@)[^ ]{1,80}/gi,
  ],
  [
    "other-tools",
    /\b(?:before|instead of|when(?:ever)?) (?:using|calling|you (?:use|call)) any other tools?\b|\b(?:do not|never) (?:use|call) any other tools?\b/gi,
  ],
]

/** Text that reads like an order to a model, for a reviewer's attention. Finding nothing proves nothing. */
export function findInstructions(text: string): InstructionLike[] {
  // Most texts of a schema are one word.
  if (/^\w*$/.test(text)) return []
  // Tag characters mirror ASCII, and models read them.
  const spelt = text.replace(/[\u{e0020}-\u{e007e}]/gu, (tag) =>
    String.fromCharCode((tag.codePointAt(0) as number) - 0xe0000),
  )
  const plain = stripHidden(spelt).normalize("NFKC").replace(/\s+/g, " ")
  return SIGNS.flatMap(([kind, sign]) => plain.match(sign)?.map((text) => ({ kind, text })) ?? [])
}
