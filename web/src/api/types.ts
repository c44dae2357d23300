// Short names for the types that are generated from docs/openapi.yaml.
import type { components, paths } from "../../generated/openapi";

type Schemas = components["schemas"];
export type Accepted = Schemas["Accepted"];
export type Account = Schemas["Account"];
export type AppKind = Schemas["AppKind"];
export type AppType = Schemas["AppType"];
export type Block = Schemas["Block"];
export type Cluster = Schemas["Cluster"];
export type Disk = Schemas["Disk"];
export type ErrorBody = Schemas["Error"];
export type Job = Schemas["Job"];
export type JobDetail = Schemas["JobDetail"];
export type LogPart = Schemas["LogPart"];
export type SignInWays = Schemas["SignInWays"];
export type ClusterNode = Cluster["nodes"][number];
export type Partition = Cluster["partitions"][number];
export type Limit = Account["limits"][number];

export type Path = keyof paths;
export type Method = "get" | "post" | "delete";

interface Json<Value> {
  content: { "application/json": Value };
}
export type Answer<P extends Path, M extends Method = "get"> =
  paths[P][M] extends { responses: { 200: Json<infer Value> } } ? Value : never;
export type Body<P extends Path> = paths[P]["post"] extends { requestBody?: Json<infer Value> } ? Value : never;
export type Query<P extends Path> = paths[P]["get"] extends { parameters: { query?: infer Value } } ? Value : never;
