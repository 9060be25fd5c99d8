// Values that are secrets by where they stand: in an address, a header, a call or a program's options.
import { isSecret, type Proof } from './judging.ts';
import { QUOTED, type Span } from './named.ts';

const WORD = String.raw`(?:${QUOTED}|(?<bare>[^\s"'\x60;|<>]{1,4096}))`;
const USER = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.]{1,80})`;
/** A file, a host or a container may be named after a program, and its -p is then a port or a folder. */
const option = (programs: string, flag: string): RegExp =>
  new RegExp(
    String.raw`(?<![\w.-])(?:${programs})(?:\.exe)?\b(?![.-])[^\n|;&]{0,300}? ${flag}(?!\d{2,5}:\d{2,5}\b)${WORD}`,
    'dg',
  );

/** Each takes time in proportion to the text's length. */
const PLACES: [RegExp, Proof][] = [
  [/:\/\/[^\s/:@'"]{0,200}:(?<value>[^\s/'"]{1,500})@/dg, 'any'],
  [/:\/\/\w{1,80}:(?!\d{1,5}\/)(?<value>[^\s@'"]{1,500})@[\w.-]/dg, 'mixed'],
  [/:\/\/(?<value>[^\s/:@'"]{16,500})@/dg, 'random'],
  // The connection strings of Oracle and of Go's MySQL driver, and a line of .pgpass.
  [
    /(?:oracle:\w{1,8}:|\b(?:sqlplus|sqlldr|expdp|impdp)(?: -\w{1,8})? |\bconnect\(["'])\w{1,80}\/(?<value>[^\s@'"]{1,200})@/dg,
    'any',
  ],
  [/\w:(?<value>[^\s:'"]{1,200})@(?:tcp|unix)\(/dg, 'any'],
  [
    /^(?:\*|[a-z][\w.-]{0,200}|[\d.]{7,15}):(?:[56]\d{3}|\*):[\w*-]{1,80}:[\w.@-]{1,80}:(?<value>\S{1,200})$/dgim,
    'any',
  ],
  [
    new RegExp(
      String.raw`\b(?:echo|printf)(?: -n)? ${WORD} ?\| ?(?:sudo -S|[^\n|;]{0,200}?--(?:password-stdin|with-token))`,
      'dg',
    ),
    'any',
  ],
  [/\blogin (?<value>[\w-]{20,200})(?![\w.-])/dg, 'random'],
  [new RegExp(String.raw`\bURL\.create\(${USER}, ?${USER}, ?${QUOTED}`, 'dg'), 'any'],
  [new RegExp(String.raw`\byagmail\.SMTP\(${USER}, ?${QUOTED}`, 'dg'), 'any'],
  [new RegExp(String.raw`passw(?:or)?d["'\]]{0,4}\)?\.(?:send_keys|fill|type)\(${QUOTED}`, 'dgi'), 'any'],
  [/\/(?:webhooks?|hooks)\/(?:[\w-]{1,40}\/){0,3}(?<value>[\w-]{20,200})/dg, 'random'],
  [
    /authorization["']?\]?\s{0,3}[:=,]\s{0,3}["'`]?(?:bearer|basic|token|apikey) (?<value>[\w.~+/=-]+)/dgi,
    'any',
  ],
  [/\bbearer (?<value>[\w.~+/=-]{16,})/dgi, 'mixed'],
  [/\bcookie["']?: ?["']?(?<value>[^\n"'=]{1,100}=[^\n"']+)/dgi, 'any'],
  [new RegExp(`(?:auth|login|creds|credentials?)(?: ?= ?)?[([] ?${USER}, ?${QUOTED}`, 'dgi'), 'any'],
  [new RegExp(String.raw`\b(?:connect|Connection)\(${USER}, ?${USER}, ?${QUOTED}`, 'dg'), 'mixed'],
  [
    new RegExp(
      String.raw`(?:login|auth|sign|verify|encode|decode(?<=jwt\.decode)|client|fernet|hmac|api|credentials?|token|secret|(?<!by_)key)(?<!(?<!jwt\.)encode)\((?:[^()\n]{0,200}?, ?)??${QUOTED}(?=[,)])(?!, ?["'])`,
      'dgi',
    ),
    'random',
  ],
  [new RegExp(String.raw`\b(?:identified by|ConvertTo-SecureString(?: -String)?) ${QUOTED}`, 'dgi'), 'any'],
  [new RegExp(String.raw`\bFTP(?:_TLS)?\(${USER}, ?${USER}, ?${QUOTED}`, 'dg'), 'any'],
  [new RegExp(String.raw`\w, ?\w{0,30}(?:passw(?:or)?d|pwd?|secret) = \(?${USER}, ?${QUOTED}`, 'dgi'), 'any'],
  [/[?&"']app_?id["']?(?:=|: ?["'])(?<value>[\da-f]{32})\b/dgi, 'random'],
  [option(String.raw`mysql\w{0,6}|mariadb`, '-p'), 'any'],
  [option('login|sshpass|mongo|mongosh', '-p '), 'any'],
  [option('redis-cli', '-a '), 'any'],
  [option('ldap[a-z]{3,6}', '-w '), 'any'],
  [option('net use', String.raw`/user:\S{1,200} (?!/)`), 'any'],
  [option('htpasswd', String.raw`-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,200} \S{1,80} `), 'any'],
  [option('sqlcmd|bcp|zip|unzip', '-P ?'), 'any'],
  [option('openssl', String.raw`-pass\w{0,3} pass:`), 'any'],
  [/\bcurl\b[^\n|;]{0,500}? (?:-u ?|--user[ =])["']?[^\s:"']{0,200}:(?<value>[^\s"']+)/dg, 'any'],
];
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?!["'`])([\s\S]+?)(?=-----END|$)/dg;

export function inPlaces(text: string): Span[] {
  const spans: Span[] = [];
  // Not matchAll, which copies its pattern each time. For a short cell that costs more than the search.
  for (let match = PRIVATE_KEY.exec(text); match; match = PRIVATE_KEY.exec(text))
    spans.push(match.indices?.[1] as Span);
  for (const [pattern, proof] of PLACES) {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const span = (match.indices?.groups?.value ?? match.indices?.groups?.bare) as Span;
      if (isSecret(text.slice(...span), proof)) spans.push(span);
    }
  }
  return spans;
}
