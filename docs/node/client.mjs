// node client.mjs ENDPOINT: prints how far each template of a stream is from its first.

import { decode } from "@msgpack/msgpack";
import { Subscriber } from "zeromq";
import { distance } from "./distance.mjs";

const socket = new Subscriber();
socket.connect(process.argv[2]);
socket.subscribe("template", "end");

let first;
for await (const [topic, map, code, mask] of socket) {
  const { protocol, version, frame } = decode(map);
  if (protocol !== 1) throw new Error(`unknown protocol ${protocol}`);
  if (topic.toString() === "end") break;
  const template = { version, code, mask };
  first ??= template;
  console.log(JSON.stringify({ frame, distance: distance(template, first) }));
}
socket.close();
