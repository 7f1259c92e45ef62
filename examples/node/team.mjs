// Asks a Convene server for a team.
//
//   npm install && node team.mjs 127.0.0.1:50051 "Forecast river floods"

import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";

const [address, task] = process.argv.slice(2);
const proto = fileURLToPath(new URL("../../proto/convene/v1/convene.proto", import.meta.url));
const { ConveneService } = grpc.loadPackageDefinition(loader.loadSync(proto, { defaults: true })).convene.v1;
const client = new ConveneService(address, grpc.credentials.createInsecure());

const metadata = new grpc.Metadata();
const token = process.env.CONVENE_READER_TOKEN;
if (token) metadata.set("authorization", `Bearer ${token}`);

client.formTeam({ task, size: 3 }, metadata, { deadline: Date.now() + 30_000 }, (error, response) => {
  client.close();
  if (error || !response.teams.length) {
    console.error(error?.message ?? response.note);
    process.exit(1);
  }
  for (const { id, name } of response.teams[0].members) console.log(`${id}\t${name}`);
});
