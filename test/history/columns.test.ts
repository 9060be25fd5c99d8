import { expect, test } from 'vitest';
import { maskOutput } from '../../server/base/masking/mask.ts';
import { previewOf } from '../../server/features/history/worker/previews.ts';
import { MASK } from '../../server/protocol/secrets.ts';

// A secret is between § marks.
test.each([
  'user,password,city\nana,§sunshine§,Oslo\n"b, c","§a,b c§",Rome\ndi,,Bern\n\nnext,line,here',
  'user;API Key\r\nana;§abc§\r\n',
  'user\tpwd\nana\t§123456§',
  '| user | password |\n|---|---|\n| ana | §sunshine§ |\ndone',
  '│ user ┆ password │\n│ --- ┆ --- │\n│ str ┆ str │\n╞═══╪═══╡\n│ ana ┆ §sunshine§ │',
  '  user       password  n\n0  ana  §correct horse§  1\n1   bo            NaN  2',
  '   password\n0  §sunshine§\n1       §abc§',
  'USER   PASSWORD     CITY\nana    §two words§    Oslo',
  '0    §sunshine§\n1         §abc§\nName: password, dtype: object',
  'token,n\nthe,1\n§q7Rk2mVx9LpZ4tWb8NcY§,2',
  '<table><tr><th></th><th>password</th><th>n</th></tr><tr><th>0</th><td>§a&amp;b§</td><td>1</td></tr></table>',
  '   key   token  count\n0  a1!  ##ing2      3\n1  the  covid19     4',
  'key,token\n3f9a1c7e5b2d4e8fa6c0d9b17e4f2a58,h3llo!',
  'Please change the password\nLogin has now failed',
  'notes\npassword\nreadme\nsetup',
  'user,has_password,password_length\nana,yes,12',
])('masks only the secrets in %j', (marked) => {
  const [text, wanted] = [marked.replaceAll('§', ''), marked.replace(/§.*?§/g, MASK)];
  expect(maskOutput(text, [])).toBe(wanted);
  expect(previewOf(text, [])).toBe(wanted.replaceAll('\r', ''));
});
