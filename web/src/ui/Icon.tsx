// Line icons on a grid of 24, and the logo.

const paths = {
  account: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M4 21c0-4 3-6 8-6s8 2 8 6",
  alert: "M12 4l9 16H3zM12 10v4M12 17v.1",
  back: "M15 5l-7 7 7 7",
  check: "M5 13l4 4L19 7",
  clipboard: "M9 3h6v4H9zM9 5H5v16h14V5h-4",
  clock: "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7v5l3 2",
  close: "M6 6l12 12M18 6L6 18",
  cluster: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  desktop: "M3 4h18v12H3zM8 20h8M12 16v4",
  disk: "M3 14h18v6H3zM3 14l3-9h12l3 9M7 17v.1",
  expand: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  jobs: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  key: "M3 16a4 4 0 1 0 8 0a4 4 0 1 0-8 0M10 13l9-9M16 7l3 3",
  leave: "M10 4H4v16h6M9 12h12M17 8l4 4-4 4",
  module: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  next: "M9 5l7 7-7 7",
  plus: "M12 5v14M5 12h14",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5L20 20",
  terminal: "M3 4h18v16H3zM7 9l3 3-3 3M13 15h4",
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5z",
  vm: "M3 8h14v12H3zM7 8V4h14v12h-4M3 12h14",
  web: "M6 3h14v18H6zM3 8h5M3 12h5M3 16h5M12 8h4",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }) {
  return <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d={paths[name]} /></svg>;
}

export function Logo() {
  return (
    <svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
      <rect width="32" height="32" rx="8" fill="#0d6b7a" />
      <path d="M7 8h10v4H7zm0 6h6v4H7zm0 6h18v4H7z" fill="#fff" />
      <path d="M15 14h10v4H15z" fill="#ffb547" />
    </svg>
  );
}
