/** SVG patterns for terrain: one per kind, so that kinds are distinguishable without colour. */

import type { ComponentChildren } from "preact";

/** Pattern units are hundredths of an inch. SVG filters would drop frames when a phone zooms. */
function TexturePattern(
  props: { id: string; size: number; rotationDegrees?: number; children: ComponentChildren },
) {
  const { id, size, rotationDegrees = 0, children } = props;
  return (
    <pattern
      id={id}
      class="texture"
      width={size}
      height={size}
      patternUnits="userSpaceOnUse"
      patternTransform={`scale(10) rotate(${rotationDegrees})`}
    >
      <rect width={size} height={size} />
      {children}
    </pattern>
  );
}

/** Return `count` points of a low-discrepancy sequence: deterministic, irregular, unclustered. */
function generateScatterPoints(
  count: number,
  size: number,
  startIndex = 0,
): { x: number; y: number; index: number }[] {
  return Array.from({ length: count }, (_, offset) => {
    const index = startIndex + offset + 1, jitter = Math.sin(index * index) / 30;
    return {
      x: (index * 0.7549 + jitter) % 1 * size,
      y: (index * 0.5698 - jitter) % 1 * size,
      index,
    };
  });
}

const GRIT_PATH = generateScatterPoints(150, 700).map(({ x, y, index }) =>
  `M${x} ${y}h${index % 5}`
).join("");
const CRACKS_PATH = generateScatterPoints(9, 640, 150)
  .map(({ x, y, index }) =>
    `M${x} ${y + 20}l14 ${index % 13 - 6} 10 ${index % 7 + 3} 18 ${index % 11 - 8}`
  )
  .join("");
const STONES_PATH = generateScatterPoints(16, 150)
  .map(({ x, y, index }) =>
    `M${x} ${y + 9}l${6 + index % 7}-9 ${9 + index % 4} 5-2 ${8 + index % 6}-12 2z`
  )
  .join("");

export function Textures() {
  return (
    <defs>
      <TexturePattern id="ground" size={700} rotationDegrees={17}>
        <path class="ground-speckle" d={GRIT_PATH} />
        <path class="ground-crack" d={CRACKS_PATH} />
      </TexturePattern>
      <TexturePattern id="wall" size={90}>
        <path class="wall-joint" d="M0 1h90M0 46h90M1 0v45M46 45v45" />
        <path class="wall-highlight" d="M6 7h80M51 52h39M0 52h40" />
      </TexturePattern>
      <TexturePattern id="solid" size={44} rotationDegrees={45}>
        <path class="solid-stripe" d="M0 0h17v44H0z" />
      </TexturePattern>
      <TexturePattern id="soft" size={130} rotationDegrees={25}>
        {generateScatterPoints(13, 100).map(({ x, y, index }) => (
          <circle
            key={index}
            class={index % 3 ? "leaf" : "leaf is-highlighted"}
            cx={x + 15}
            cy={y + 15}
            r={11 + index % 5}
          />
        ))}
      </TexturePattern>
      <TexturePattern id="rough" size={170} rotationDegrees={-20}>
        <path class="stone" d={STONES_PATH} />
      </TexturePattern>
      <TexturePattern id="door" size={36} rotationDegrees={45}>
        <path class="door-stripe" d="M0 0h15v36H0z" />
      </TexturePattern>
      <TexturePattern id="barrier" size={30} rotationDegrees={45}>
        <path class="barrier-grid" d="M0 2h30M2 0v30" />
      </TexturePattern>
      <TexturePattern id="window" size={40} rotationDegrees={45}>
        <path class="window-glint" d="M0 0h10v40H0z" />
      </TexturePattern>
      <TexturePattern id="screen" size={240} rotationDegrees={10}>
        {generateScatterPoints(12, 170).map(({ x, y, index }) => (
          <circle key={index} class="screen-smoke" cx={x + 35} cy={y + 35} r={22 + index % 4 * 4} />
        ))}
      </TexturePattern>
      <radialGradient id="dust-gradient">
        <stop offset="0" />
        <stop offset="1" stop-opacity="0" />
      </radialGradient>
      <radialGradient id="highlight-gradient" cx="0.35" cy="0.2" r="0.9">
        <stop offset="0" stop-color="#fff" stop-opacity="0.35" />
        <stop offset="0.5" stop-color="#fff" stop-opacity="0" />
        <stop offset="1" stop-opacity="0.3" />
      </radialGradient>
    </defs>
  );
}

/** Large dark ellipses that hide the repetition of the ground pattern on a large table. */
export function DustPatches({ width, height }: { width: number; height: number }) {
  return (
    <svg
      class="dust-patches"
      width={width}
      height={height}
      viewBox="0 0 100 100"
      preserveAspectRatio="none"
    >
      {generateScatterPoints(14, 100, 40).map(({ x, y, index }) => (
        <ellipse key={index} cx={x} cy={y} rx={9 + index % 11} ry={7 + index % 8} />
      ))}
    </svg>
  );
}
