// Words about a part of a picture, below that part and within the picture's width.

export function Tip({ x, y, title, lines }: { x: number; y: number; title: string; lines: string[] }) {
  return (
    <div class="tip" role="status" style={{ "--x": `${x}px`, top: y }}>
      <b>{title}</b>
      {lines.map((line) => <p key={line}>{line}</p>)}
    </div>
  );
}
