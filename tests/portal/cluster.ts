// The cluster from its users' side: their commands, and the links that sign them in.
import { execFileSync } from "node:child_process";

export type User = "root" | "alice" | "bob" | "carol";

/** Runs it in the user's home, and returns what it prints. */
export function shell(user: User, script: string): string {
  const home = `/home/${user}`;
  const { PATH, BERTH_STATE_DIR } = process.env;
  return execFileSync("setpriv", ["--reuid", user, "--regid", user, "--init-groups", "bash", "-ec", script], {
    cwd: home,
    env: { PATH, BERTH_STATE_DIR, HOME: home, USER: user },
    encoding: "utf8",
  }).trim();
}

export const signInLink = (user: User) => shell("root", `berth portal --user=${user}`);
export const submit = (user: User, options: string) => shell(user, `sbatch --parsable ${options}`);
export const jobField = (job: string, field: string) => shell("root", `squeue -h -t all -j ${job} -o '${field}'`);
