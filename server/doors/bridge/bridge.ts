// What an MCP client starts: relays its stdio to the hub, and outlives the hub. It tracks only request
// ids and the handshake, and never sends a call twice.
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { VERSION } from '../../base/platform/installation.ts';
import { directReader, lineSplitter, parseObject, writeLine } from '../../base/platform/lines.ts';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { connectOrStart } from '../socket/auto-start.ts';
import { connectToHub, type Introduction } from '../socket/client.ts';

type RequestId = string | number;

interface Message {
  id?: RequestId;
  method?: string;
  params?: { requestId?: RequestId };
  result?: unknown;
}

interface Unanswered {
  method: string;
  isSent: boolean;
}

const REPLAY_ID = 'repldeck-replay';
const INTERNAL_ERROR = -32603;
const PARSE_ERROR = -32700;

const HUB_LOST =
  'ReplDeck stopped during this call. The call may have run in part, and was not sent again. The next call starts ReplDeck again.';
const HUB_QUIT = 'ReplDeck is not running. The next tool call starts it.';

function readInput(onChunk: (chunk: Buffer) => void): Readable {
  try {
    return new Socket({ fd: 0, readable: true, writable: false, onread: directReader(onChunk) }).resume();
  } catch {
    // It is a file or a terminal.
    return process.stdin.on('data', onChunk);
  }
}

export class Bridge {
  private hasInputEnded = false;
  private hub?: Socket;
  private hasConnected = false;
  private readonly introduction: Introduction;
  private readonly inFlight = new Map<RequestId, Unanswered>();
  /** The client's opening messages, to say again to the next hub. */
  private readonly handshake: Message[] = [];
  /** Answers to list requests, so that a client that asks again does not undo a Quit. */
  private readonly lists = new Map<string, unknown>();
  /** Messages wait here, in order, while the hub is being reached. */
  private backlog?: Promise<void>;

  constructor(
    private readonly home: string,
    profile: string | undefined,
  ) {
    this.introduction = { role: 'mcp', profile, id: `${process.pid}-${Date.now()}` };
  }

  start(): void {
    const onChunk = lineSplitter({
      line: (line) => this.fromClient(line),
      tooLong: (...ends) => this.refuseTooLong(ends),
    });
    process.stdout.on('error', () => process.exit(0));
    readInput(onChunk).on('end', () => {
      this.hasInputEnded = true;
      this.exitIfDone();
    });
  }

  private fromClient(line: string): void {
    const message = parseObject<Message>(line);
    if (!message) {
      this.toClient({
        id: null,
        error: { code: PARSE_ERROR, message: 'Each line must be one JSON-RPC object.' },
      });
      return;
    }
    if (message.method && message.id !== undefined)
      this.inFlight.set(message.id, { method: message.method, isSent: false });
    if (this.hub && !this.backlog && this.forward(this.hub, message, line)) return;
    const turn: Promise<void> = (this.backlog ?? Promise.resolve()).then(async () => {
      await this.deliver(message, line);
      if (this.backlog === turn) this.backlog = undefined;
    });
    this.backlog = turn;
  }

  private async deliver(message: Message, line: string): Promise<void> {
    const { id, method } = message;
    try {
      const hub =
        this.hub ?? (await this.connect(id !== undefined && (!this.hasConnected || method === 'tools/call')));
      if (!hub) {
        this.answerAlone(message);
      } else if (!this.forward(hub, message, line)) {
        await new Promise((resolve) => hub.once('close', resolve));
        await this.deliver(message, line);
      }
    } catch (error) {
      console.error(messageOf(error));
      if (id !== undefined) this.fail(id, messageOf(error));
    }
  }

  private answerAlone({ id, method = '' }: Message): void {
    if (id === undefined) return;
    if (method === 'ping' || this.lists.has(method))
      this.answer(id, { result: this.lists.get(method) ?? {} });
    else this.fail(id, HUB_QUIT);
  }

  /** False if the socket refused it on the spot: the hub had gone, and has seen none of it. */
  private forward(hub: Socket, message: Message, line: string): boolean {
    hub.write(`${line}\n`);
    if (!hub.writable) return false;
    const request = message.method ? this.inFlight.get(message.id ?? '') : undefined;
    if (request) request.isSent = true;
    if (message.method === 'initialize') this.handshake.splice(0, Infinity, { ...message, id: REPLAY_ID });
    else if (message.method === 'notifications/initialized') this.handshake.push(message);
    else if (message.method === 'notifications/cancelled')
      this.inFlight.delete(message.params?.requestId ?? '');
    return true;
  }

  private async connect(mayStart: boolean): Promise<Socket | undefined> {
    const connection = await (mayStart ? connectOrStart : connectToHub)(
      this.home,
      this.introduction,
      (line) => this.fromHub(line),
    );
    if (!connection) return undefined;
    const { socket, version } = connection;
    if (version !== VERSION) {
      console.error(
        `This is ReplDeck ${VERSION}, and ${version} is running. To switch, quit that one or run "repldeck stop".`,
      );
    }
    this.hub = socket;
    this.hasConnected = true;
    socket.on('close', () => {
      this.hub = undefined;
      for (const [id, { isSent }] of this.inFlight) if (isSent) this.fail(id, HUB_LOST);
    });
    for (const message of this.handshake) writeLine(socket, message);
    return socket;
  }

  private fromHub(line: string): void {
    const { id, method, result } = parseObject<Message>(line) ?? {};
    if (id === REPLAY_ID) return;
    process.stdout.write(`${line}\n`);
    if (id === undefined || method !== undefined) return;
    const asked = this.inFlight.get(id)?.method;
    if (result && asked?.endsWith('/list')) this.lists.set(asked, result);
    this.inFlight.delete(id);
    this.exitIfDone();
  }

  private refuseTooLong([start = '', end = '']: string[]): void {
    const id = /"id"\s*:\s*(\d+|"[^"\\]*")/.exec(`${start}\n${end}`)?.[1];
    const message = `That message is over ${LIMITS.messageBytes >> 20} MiB. Put the data in a file and read that.`;
    this.toClient({ id: id ? JSON.parse(id) : null, error: { code: INTERNAL_ERROR, message } });
  }

  /** A failed tool call is a result, which the agent gets to read; other requests get a protocol error. */
  private fail(id: RequestId, text: string): void {
    const result = {
      content: [{ type: 'text', text }],
      isError: true,
      ...(this.handshake.length === 0 && { resultType: 'complete' }),
    };
    this.answer(
      id,
      this.inFlight.get(id)?.method === 'tools/call'
        ? { result }
        : { error: { code: INTERNAL_ERROR, message: text } },
    );
  }

  private answer(id: RequestId, outcome: object): void {
    if (this.inFlight.delete(id)) this.toClient({ id, ...outcome });
    this.exitIfDone();
  }

  private toClient(message: object): void {
    writeLine(process.stdout, { jsonrpc: '2.0', ...message });
  }

  /** A client that has closed our input still gets the answers that it is owed. */
  private exitIfDone(): void {
    const isOwed = ({ method }: Unanswered): boolean => method !== 'subscriptions/listen';
    if (this.hasInputEnded && ![...this.inFlight.values()].some(isOwed))
      process.stdout.write('', () => process.exit(0));
  }
}
