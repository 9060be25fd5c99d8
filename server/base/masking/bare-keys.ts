// Keys that have no name and no known format, and are told by the call that they are passed to.
import { looksRandom } from './judging.ts';
import type { Span } from './named.ts';

const LONG_LITERAL = /["'`][\w-]{16,200}["'`]/;
/** With the name that its result is given, and its arguments up to the first that has a bracket. */
const CALL =
  /(?<![\w$])(?:(\w{1,60}) ?= ?(?:new |await )?)?((?:\w{1,60}\.){0,5}\w{1,60})\((?=([^(){}[\]]{18,600}))/dg;
const ARGUMENT = /(?:"[^"\n]*"|'[^'\n]*'|[^,])+/g;
const LITERAL = /^(\s*b?(["'`]))([\w-]{16,200})\2\s*$/;

const CONNECTS =
  /(?:client|api|sdk|service|connect|connection|connector|log_?in|sign_?in|auth\d?|authenticate|authorize|bot|github|gitlab)$|^(?:init|initialize|configure|conn)$/i;
const IS_CONSTRUCTOR = /^[A-Z]/;
/** Classes whose first argument is an id, a hash or plain data. The last word of the name decides. */
const HOLDS_DATA =
  /(?:Id|ID|Oid|[UG]uid|Ulid|Hash|Digest|Checksum|Sha\d*|SHA\d*|Md5|MD5|Hex|Bytes|Commit|Rev|Revision|Ref|Blob|Tree|Tag|Version|Path|File|Folder|Dir|UR[IL]|Ur[il]|Address|Error|Exception|Warning|String|Str|Text|Label|Symbol|Literal|Value|Buffer|Array|IO|RegExp|Counter|Set|(?<!Time)Series|Row|Record|Item|Entry|Entity|Node|Doc|Document|Page|Sheet|Image|Model|Dataset|Table|Column|Artifact|Asset|User|Customer|Product|Order|Invoice|Transaction|Block|Event|Message|Request|Result|Job|Task|Run|Experiment|Trace|Span|Session)$/;
/** A UUID, a ULID, an id with its type in front, and the lengths of a MongoDB id, SHA-1 and SHA-256. */
const ID_SHAPED =
  /^(?:[\da-f]{8}-[\da-f-]{27}|01[\dA-Z]{24}|[a-z]{1,12}[_-].*|0x.*|[\da-f]{16}|[\da-f]{24}|[\da-f]{40}|[\da-f]{64})$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Stricter than a random look, which an account number or a name such as MobileNetV3Small has too. */
function looksLikeKey(value: string): boolean {
  const words = value.match(/[A-Z]?[a-z]{0,2}[aeiou][a-z]+/g)?.filter((word) => /^[A-Z]|[a-z]{6}/.test(word));
  const isWordy = !/^[\da-f-]+$/.test(value) && (words?.join('').length ?? 0) > value.length * 0.55;
  const isLong = /[A-Za-z\d]{16}/.test(value) || value.length >= 32;
  return (
    isLong &&
    !isWordy &&
    /[a-z]\d+[a-z]/i.test(value) &&
    (looksRandom(value) || (/^[A-Z\d]{16,}$/.test(value) && !/\d{8}/.test(value)))
  );
}

export function bareKeys(text: string): Span[] {
  if (!LONG_LITERAL.test(text)) return [];
  const spans: Span[] = [];
  for (const { 1: target = '', 2: callee = '', 3: inside = '', indices } of text.matchAll(CALL)) {
    const name = callee.slice(callee.lastIndexOf('.') + 1);
    const isMaker = IS_CONSTRUCTOR.test(name) && !HOLDS_DATA.test(name);
    // In get_client(id), the text is the id of a customer.
    const connects =
      (CONNECTS.test(name) && !/^(?:get|find|fetch|load|delete)/.test(name)) ||
      (isMaker && CONNECTS.test(target));
    if (!connects && !isMaker) continue;
    const given = [...inside.matchAll(ARGUMENT)].filter(([each]) => each.trim() && !/^\s*\w+ ?=/.test(each));
    const keys = given.flatMap(({ 0: each, index }): Span[] => {
      const [, opening = '', , value = ''] = LITERAL.exec(each) ?? [];
      // Among several arguments, a UUID names the tenant or the account.
      const isKey = UUID.test(value)
        ? connects && given.length === 1
        : looksLikeKey(value) && (connects || !ID_SHAPED.test(value));
      const start = (indices?.[3]?.[0] ?? 0) + index + opening.length;
      return isKey ? [[start, start + value.length]] : [];
    });
    // A record is made from its id and its other fields, and a client from its keys alone.
    if (connects || keys.length === given.length) spans.push(...keys);
  }
  return spans;
}
