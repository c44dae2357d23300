// Numbers, sizes and times as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const tenths = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const clockFormat = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
const dayFormat = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });
const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export const minute = 60;
export const hour = 60 * minute;
export const day = 24 * hour;

export const now = () => Date.now() / 1000;
export const number = (value: number) => (value < 100 ? tenths : whole).format(value);
export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (part: number) => `${Math.round(100 * part)}%`;
export const ratio = (part: number, all: number) => (all > 0 ? part / all : 0);
export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function bytes(size: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(size, 1)) / 10), units.length - 1);
  return `${number(size / 1024 ** power)} ${units[power] ?? ""}`;
}

export const memory = (mebibytes: number) => bytes(mebibytes * 2 ** 20);

/** In its two largest units, and with seconds only under a minute. */
export function duration(seconds: number): string {
  if (seconds < minute) return `${Math.max(0, Math.floor(seconds))} s`;
  const minutes = Math.round(seconds / minute);
  const hours = Math.floor(minutes / 60);
  if (hours === 0) return `${minutes} min`;
  if (hours < 24) return `${hours} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
  return `${Math.floor(hours / 24)} d${hours % 24 ? ` ${hours % 24} h` : ""}`;
}

export const clock = (time: number) => clockFormat.format(time * 1000);
export const dayOf = (time: number) => dayFormat.format(time * 1000);
export const date = (time: number) => dateFormat.format(time * 1000);

/** With its day, unless that is today. */
export function moment(time: number): string {
  return date(time) === date(now()) ? clock(time) : `${dayOf(time)}, ${clock(time)}`;
}

/** Finishes "It starts". */
export function wait(start: number): string {
  return start - now() < minute / 2 ? "now" : `within ${duration(start - now())}`;
}

export function resources(job: { cpus: number; memory: number; gpus: number }): string {
  return [count(job.cpus, "CPU"), job.memory > 0 && memory(job.memory), job.gpus > 0 && count(job.gpus, "GPU")]
    .filter(Boolean)
    .join(" · ");
}
