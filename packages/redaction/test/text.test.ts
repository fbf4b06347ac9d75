import * as fc from "fast-check"
import { expect, test } from "vitest"
import { createRedactor, findMask, findSecrets, redact } from "../src/index.ts"
import { githubToken, keyPair, noise, pem, vendorKeys } from "./secrets.ts"

const masks = (text) => text.replace(/\[REDACTED:[a-z-]+\]/g, "§")

test("vendors' keys are masked by their shape, wherever they stand", () => {
  for (const key of vendorKeys) {
    for (const dress of [
      "§",
      "failed with § at 12:00",
      '{"log":"one\\n§\\ntwo"}',
      "-§",
      "https://example.com/?a=§&b=1",
      "x%3D§",
      "\u001b[31m§",
    ]) {
      expect(masks(redact(dress.replace("§", () => key)))).toBe(dress)
    }
  }
})

const PASSWORD_DRESSES = [
  "DB_PASSWORD=§",
  "A=1\r\nexport PGPASSWORD='§'\r\nB=2",
  'SMTP_PASS="§" # mail',
  "MYSQL_PWD=§ mysql",
  "      - POSTGRES_PASSWORD=§\n",
  "db:\n  password: §\n  host: db",
  "  password: § # old\n",
  "[db]\npassword = §\nport = 1",
  "spring.datasource.password=§",
  '{"user":"a","password":"§","id":1}',
  '{ "clientSecret" : "§" }',
  '"{\\"password\\":\\"§\\"}"',
  "{'passwd': '§'}",
  'const dbPassword = "§";',
  'password: str = "§"',
  "'password' => '§',",
  'os.environ["DB_PASSWORD"] = "§"',
  "<password>§</password>",
  '<add key="DbPassword" value="§"/>',
  "- name: DB_PASSWORD\n  value: §\n",
  '{"name": "DB_PASSWORD", "value": "§"}',
  "password: |\n  §\nhost: db",
  "Server=db;User Id=sa;Password=§;Encrypt=true",
  "host=db password=§ sslmode=require",
  "postgres://app:§@db:5432/app",
  "redis://:§@cache",
  "jdbc:mysql://db/app?user=a&password=§&ssl=true",
  "grant_type=password&password=§&scope=a",
  "login failed, password=§, user=a",
  "tool --password § --verbose",
  "tool --password=§",
  "curl -u admin:§ https://example.com",
  "mysql -u root -p§ app",
  "ENV DB_PASSWORD §",
  "machine example.com login a password §",
  "CREATE USER a WITH PASSWORD '§';",
  "The password is §.",
  "**Password:** §",
  '"A=1\\nDB_PASSWORD=§\\nB=2"',
  "12\tDB_PASSWORD=§",
  "config/db.yml:7:  password: §",
  "helm install a --set auth.rootPassword=§,replicas=1",
  'variable "db_password" {\n  type = string\n  default = "§"\n}',
  "create user a with password '§';",
  "ALTER USER a IDENTIFIED WITH mysql_native_password BY '§';",
  "redis-cli -h cache -a § ping",
  "docker login -u ci -p § registry.example.com",
  "keytool -list -storepass §",
  "bindpw §",
  "[db_password] => §",
  "ansible_become_pass: §",
  "db_password: &shared §",
  "define('DB_PASSWORD', '§');",
  '#define WIFI_PASSWORD "§"',
  'source.setPassword("§")',
  'const PASSWORD: &str = "§";',
  'password = """§"""',
  'const password =\n  "§";',
  'process.env.DB_PASSWORD || "§"',
  '<string name="password">§</string>',
  "<key>Password</key>\n<string>§</string>",
  '<a:Password Type="Text"><![CDATA[§]]></a:Password>',
  "id,password,role\n1,§,admin\n",
  'id,note,password\r\n1,"a, b","§"\r\n',
  "id\tpassword\n1\t§",
  "\ufeffid,Größe (cm),password\r\n1,180,§\r\n",
  'id,password,note\n1,,"a\nb"\n2,§,c\n',
  "id,name,password\n1,Alder, Ltd,\n2,Birch\n3,Cedar,§\n",
  "id,password,role\n1,,admin\nname,pwd\nAlder,\n\nid,password\n2,§",
  "INSERT INTO users (id, password, role) VALUES (1, '§', 'admin');",
  "insert into `users` (`note`,`password`) values ('it\\'s (a), b',NULL),\n  (lower('a, b'),'§');",
  "INSERT INTO t (a) VALUES ('password'); INSERT INTO \"u\"(dir, \"password\") VALUES ('C:\\', '§'), ('it''s', '');",
  "INSERT INTO users (password, name) VALUES (crypt('§', gen_salt('bf')), 'Alder'), ($1, $2), (?, ?)",
  `db.run("INSERT INTO users (password) VALUES ('" + input + "'), ('§')")`,
  "COPY public.users (id, password, role) FROM stdin;\r\n1\t\\N\tadmin\r\n2\t§\tviewer\r\n\\.\r\n3\tplain\ttext",
  "| name | password |\n|---|---|\n| admin | § |",
  " id | password \n----+----------\n  1 | §\n(1 row)",
  "│ password │ § │",
  '{"value":"§","name":"DB_PASSWORD"}',
  '{"passwords": ["§"], "user": "acme-admin"}',
  '{"columns":["id","password"],"rows":[[1,"§"]]}',
  '[{"Type":"SecureString","Value":"§"}]',
  '{"kty":"oct","k":"§"}',
  "apiVersion: v1\ndata:\n  url: §\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  url: public\n",
]

test("a generated secret is masked in a list, and in a row whose cells have shifted", () => {
  const dresses = [
    "api_keys:\n  - §\n  # The old one.\n  - '§' # Until May.\nhosts:\n  - a1b2c3d4e5f6a7b8c9d0",
    "passwords:\r\n- §\r\n",
    'api_keys = [\n  "§",\n  "§",\n]',
    "id,password,role\n1,§",
    "id,name,password,role\n1,Alder, Ltd,§,admin\n",
    "secrets:\n  - db_password\npassword:\n  - required\n  - max:255\nsecurity:\n  - api_key: []",
  ]
  expect(dresses.map((dress) => masks(redact(dress.replaceAll("§", noise(32)))))).toEqual(dresses)
})

test.each(["hunter2", "Tr0ub4dor!3x", noise(32)])(
  "the password %s is masked in each usual dress, and nothing else is",
  (password) => {
    expect(PASSWORD_DRESSES.map((dress) => masks(redact(dress.replace("§", password))))).toEqual(PASSWORD_DRESSES)
  },
)

const KEY_DRESSES = [
  "Authorization: Bearer §\r\nAccept: */*",
  "curl -H 'Authorization: token §' example.com",
  "Proxy-Authorization: Basic §",
  "x-api-key: §",
  'setHeader("X-Api-Key", "§")',
  "sent Bearer § upstream",
  "STRIPE_KEY=§",
  "SECRET_KEY_BASE=§",
  "token: §",
  "aws_secret_access_key = §",
  "//registry.example.com/:_authToken=§",
  "    client-key-data: §",
  "https://example.com/?api_key=§&page=2",
  "https://example.com/a?X-Amz-Signature=§",
  "https://example.com/a?sv=1&amp;sig=§",
  "https://example.com/cb?code=§&state=abc",
  "https://example.com/#access_token=§&expires_in=60",
  "next=%2Fa%3Faccess_token%3D§%26b",
  "https://§@example.com/repo.git",
  "AccountName=a;AccountKey=§;EndpointSuffix=example.com",
  "https://hooks.slack.com/services/T0000000/B0000000/§",
  "Invalid API key: §",
  "PresharedKey = §",
  "Incorrect token § given",
]

test.each([noise(40), Buffer.from(noise(16)).toString("hex")])("the key %s is masked in each usual dress", (key) => {
  expect(KEY_DRESSES.map((dress) => masks(redact(dress.replace("§", key))))).toEqual(KEY_DRESSES)
})

test.each([
  ["DB_PASSWORD=§\nA=1", "p@ss;w0rd,&x)"],
  ["DB_PASSWORD=§", "correct horse battery staple"],
  ["DB_PASSWORD=§", "password"],
  ["DB_PASSWORD=§", "$ecret"],
  ["password: §\n", "changeme"],
  ["password: §\n", "correct horse battery staple"],
  ["password: §\n", "a,b;c}9!"],
  ['{"password":"§","a":1}', 'a\\"b\\\\'],
  ['{"password":"§","a":1}', "this is my pass phrase"],
  ['{"password":"§","a":1}', "pässwörd"],
  ['{"password":"§', "cut-off-he"],
  ["postgres://app:§@db/app", "p@ss/w#rd"],
  ["postgres://app:§@db/app", "password"],
  ["Cookie: §\nHost: a", "theme=dark; sid=abc123"],
  ["API_KEY=§\nA=1", noise(9000)],
  ['{"auth":"§"}', Buffer.from("admin:pw").toString("base64")],
])("an awkward secret is masked whole: %j", (dress, secret) => {
  expect(masks(redact(dress.replace("§", () => secret)))).toBe(dress)
})

test("JSON in text stays JSON", () => {
  const text = JSON.stringify({ password: 123456, inner: JSON.stringify({ secret: 'a"b', n: 1 }), key: pem })
  const parsed = JSON.parse(redact(text))
  expect(parsed).toMatchObject({ password: "[REDACTED:password]", key: "[REDACTED:private-key]\n" })
  expect(JSON.parse(parsed.inner)).toEqual({ secret: "[REDACTED:secret]", n: 1 })
})

test("a private key is masked indented, numbered or cut off, and a public one is not", () => {
  const numbered = pem
    .split("\n")
    .map((line, index) => `${index + 1}\t${line}`)
    .join("\n")
  for (const text of [pem, pem.replaceAll("\n", "\r\n    "), pem.replaceAll("\n", " "), numbered, pem.slice(0, 130)]) {
    expect(masks(redact(text)).replace(/[\s\d]/g, "")).toBe("§")
  }
  const publicKey = keyPair.publicKey.export({ type: "spki", format: "pem" })
  expect(redact(publicKey)).toBe(publicKey)
})

test("ordinary text, code and configuration are left alone", () => {
  const ordinary = [
    "password: string",
    "  password: string;",
    "function login(user: string, password: string): void",
    "const token = await getToken()",
    "const secret = yield* Config.redacted('A')",
    "self.password = password",
    "connect(password=password, token=self.token)",
    "  apiKey: process.env.API_KEY,",
    "  client_secret: z.ZodOptional<z.ZodString>;",
    "  token: accessToken,",
    "{password:e,rawPassword:t,signed:n}",
    'ok ? password : "none"',
    '"password=" + input + "&a"',
    "if (password === other) return",
    "Token::Secret",
    'ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token"',
    "f(a, secret: SecretValue): void",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a reference, as shells write it
    "DB_PASSWORD=${DB_PASSWORD}",
    "API_KEY=$API_KEY",
    "API_KEY=your-api-key",
    "API_KEY=\nNEXT=1",
    "token: {{ vault_token }}",
    "Authorization: Bearer <token>",
    "Use Bearer authentication or Basic authentication.",
    "password: The password of the account.",
    '"password": "Enter your password"',
    "Reset the password before 2030.",
    "PWD=/Users/admin/src",
    "PASSWORD_FILE=/run/secrets/db",
    "max_tokens=4096",
    "password_min_length: 12",
    '"js-tokens": "^4.0.0", "cookie": "~0.7.1"',
    "  jsonwebtoken: 9.0.2",
    "  id-token: write",
    "credentials: 'include'",
    "https://example.com:8080/@scope/name",
    "ssh://git@example.com:22/a.git",
    "task-management-and-risk-assessment-framework",
    `https://example.com/?pageToken=${noise(40)}&key=name`,
    `integrity: sha512-${noise(86)}==`,
    `commit ${"0a1b2c3d".repeat(5)}`,
    `PUBLIC_KEY=${noise(40)}`,
    "my $password = $self->password;",
    "self._signing_key = key[:16]",
    "def open(name, pwd=None):",
    "  user, password,\n  host, port,\n",
    "| Option | Password |\n|---|---|\n| a | The password to use |",
    "--- PASS: TestParse/case_1 (0.00s)",
    "API key: missing",
    "name,pass,token\nunit,PASSED,color.primary",
    "| password | varchar(255) | NO |",
    "existingSecret: postgres-credentials",
    "ROUTING_KEY=orders.created.eu-west-1",
    "https://example.com/browse?key=PROJ-1234567890123",
    "mkdir mysql && cp -pr a b",
    `docker://alpine:3.19@sha256:${"0a1b2c3d".repeat(8)}`,
    '{"password":{"type":"string","example":"do-n0t-use-th1s-one"}}',
    `token=bh1_${noise(30)}-sk-${noise(40)}`,
    `cursor ${Buffer.from('{"page":2,"after":"abc"}').toString("base64url")}.a.b`,
  ]
  expect(ordinary.map((text) => redact(text))).toEqual(ordinary)
})

test("a run of many megabytes after a key's prefix is masked like a short one", () => {
  expect(redact(githubToken + "a".repeat(16e6))).toBe("[REDACTED:github-token]")
})

test("a secret is masked to its end, however long it is", () => {
  const long = noise(70_000)
  const dresses = ["a;Password=§;b=1", "<password>§</password>", "a://b:§@c", 'token = "§"', "secret: |\n  §\na: b"]
  for (const dress of dresses) expect(masks(redact(dress.replace("§", long)))).toBe(dress)
  expect(masks(redact(`secret: |\n${`  ${noise(64)}\n`.repeat(1000)}a: b`))).toBe("secret: |\n  §\na: b")
})

test("a secret that JSON holds twice is masked in both places", () => {
  const json = '{"kind":"Secret","data":{"password":"§","spare":"§"}}'
  expect(masks(redact(json.replaceAll("§", noise(20))))).toBe(json)
})

test("findings give the place and the mask", () => {
  expect(findSecrets(`a ${githubToken}`)).toEqual([
    { start: 2, end: 42, kind: "github-token", mask: "[REDACTED:github-token]" },
  ])
})

test("masked text is recognised, and masking it again changes nothing", async () => {
  // A document or a table is known as a whole, and not as one line among others.
  const dresses = [
    ...PASSWORD_DRESSES.slice(0, PASSWORD_DRESSES.indexOf("id,password,role\n1,§,admin\n")),
    ...KEY_DRESSES,
  ]
  const line = fc.tuple(fc.constantFrom(...dresses), fc.constantFrom(...vendorKeys, noise(24)))
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 4 }), (lines) => {
    const masked = redact(lines.map(([dress, secret]) => dress.replace("§", () => secret)).join("\n"))
    for (const [, secret] of lines) expect(masked).not.toContain(secret.slice(-16))
    expect(findMask(masked)).toEqual([])
    expect(redact(masked)).toBe(masked)
  })
  await fc.assert(property, { seed: 1, numRuns: 1500 })
})

test("personal data is masked only on request, and only when its check digits hold", () => {
  const text =
    "a@example.com, +44 20 7946 0958, 4111 1111 1111 1111, DE89 3704 0044 0532 0130 00, 078-05-1120, 192.0.2.1"
  const { redact: strict } = createRedactor({ personal: ["email", "phone", "card", "iban", "ssn", "ip"] })
  expect(redact(text)).toBe(text)
  expect(masks(strict(text))).toBe("§, §, §, §, §, §")
  const ordinary =
    "4111 1111 1111 1112, DE00 3704 0044 0532 0130 00, 2030-01-31T10:00:00+01:00, react@19.0.0, 1.2.3.4.5"
  expect(strict(ordinary)).toBe(ordinary)
})

test("own names, values and patterns are added, and bad ones are refused", () => {
  const own = createRedactor({
    keys: ["tax_number"],
    ordinaryKeys: ["token"],
    values: ["open sesame"],
    patterns: { badge: /B-\d{4}/ },
  })
  expect(own.redact({ taxNumber: "12", token: "0xabc123", note: "TAX_NUMBER=12 open%20sesame B-1234" })).toEqual({
    taxNumber: "[REDACTED:secret]",
    token: "0xabc123",
    note: "TAX_NUMBER=[REDACTED:secret] [REDACTED:secret] [REDACTED:badge]",
  })
  for (const options of [
    { key: [] },
    { keys: "a" },
    { values: [undefined] },
    { values: ["a"] },
    { personal: ["name"] },
    { patterns: { a: "a" } },
  ]) {
    expect(() => createRedactor(options)).toThrow(TypeError)
  }
})

test("a secret is masked whole, however many harmless names crowd around it", () => {
  const long = `k9${"aB3".repeat(400)}`
  for (const crowd of ["?key=", "auth:", "cookie:", "pwd=$(", "token: a\n"].map((name) => name.repeat(300))) {
    for (const dress of ["password=§", 'api_key: "§"', "<password>§</password>", "/?token=§&a=1"]) {
      for (const secret of ["k9aB3aB3x", long]) {
        expect(masks(redact(`${crowd}\n${dress.replace("§", secret)}\n${crowd}`))).toBe(`${crowd}\n${dress}\n${crowd}`)
      }
    }
  }
})
