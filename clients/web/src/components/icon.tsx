/** Line icons and the icon-only button. */

/** SVG path data on a 24 × 24 grid. */
const ICON_PATHS = {
  back: "M15 6l-6 6 6 6",
  bell: "M4 17h16l-2-3v-4a6 6 0 00-12 0v4zM10 20h4",
  bot: "M5 9h14v10H5zM12 9V5M9 13v2M15 13v2M2 13v3M22 13v3",
  box: "M4 6h16v12H4z",
  branch: "M7 3v18M7 15c0-5 10-2 10-8V4M14 7l3-3 3 3",
  chart: "M3 20h18M6 20v-7M12 20V4M18 20V9",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  close: "M6 6l12 12M18 6L6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  creature: "M5 4l3 4h8l3-4v10c0 8-14 8-14 0zM9 13v1M15 13v1",
  crews: "M9 11a3 3 0 100-6 3 3 0 000 6zM3 20c0-7 12-7 12 0M16 5c3 1 3 5 0 6M18 15c2 1 3 3 3 5",
  crop: "M7 2v15h15M2 7h15v15",
  door: "M6 21V3h12v18M3 21h18M14 12v1",
  down: "M6 9l6 6 6-6",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  earlier: "M12 6l-6 6 6 6M19 6l-6 6 6 6",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9a3 3 0 100 6 3 3 0 000-6z",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  flag: "M5 21V4h13l-3 4 3 4H5",
  forward: "M9 6l6 6-6 6",
  history: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 3",
  later: "M5 6l6 6-6 6M12 6l6 6-6 6",
  line: "M3 19l6-12 6 9 6-11",
  link: "M10 14l4-4M11 7l2-2c4-4 10 2 6 6l-2 2M13 17l-2 2c-4 4-10-2-6-6l2-2",
  log: "M5 6h14M5 12h14M5 18h9",
  loot: "M4 9l3-4h10l3 4v10H4zM4 9h16M10 13h4",
  minus: "M5 12h14",
  outline: "M4 10l8-6 8 5-2 10-11 1z",
  pause: "M8 5v14M16 5v14",
  pencil: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  ping: "M12 11a1 1 0 100 2 1 1 0 000-2zM8 8c-2 2-2 6 0 8M16 8c2 2 2 6 0 8M5 5c-4 4-4 10 0 14" +
    "M19 5c4 4 4 10 0 14",
  play: "M7 5l12 7-12 7z",
  plus: "M5 12h14M12 5v14",
  pointer: "M5 3l14 9-7 1-3 7z",
  redo: "M16 5l5 5-5 5M21 10H10c-8 0-8 9 0 9h2",
  ruler: "M3 16L16 3l5 5L8 21zM8 11l2 2M11 8l2 2M14 5l2 2",
  scales: "M12 4v16M8 20h8M5 7h14M5 7l-3 7c1 2 5 2 6 0zM19 7l-3 7c1 2 5 2 6 0z",
  search: "M10 4a6 6 0 100 12 6 6 0 000-12zM15 15l6 6",
  target: "M12 5a7 7 0 100 14 7 7 0 000-14zM12 2v6M12 16v6M2 12h6M16 12h6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M8 5L3 10l5 5M3 10h11c8 0 8 9 0 9h-2",
  up: "M6 15l6-6 6 6",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  window: "M5 4h14v16H5zM12 4v16M5 12h14",
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  onClick(): void;
  isPressed?: boolean;
  /** Unlike the `disabled` attribute, this preserves keyboard focus. */
  isDisabled?: boolean;
  /** Accepts presses in rapid succession, which the press guard otherwise ignores. */
  isRepeatable?: boolean;
  shortcut?: string;
}

export function IconButton(
  { icon, label, onClick, isPressed, isDisabled, isRepeatable, shortcut }: IconButtonProps,
) {
  return (
    <button
      type="button"
      class="icon-button"
      aria-label={label}
      aria-pressed={isPressed}
      aria-disabled={isDisabled}
      aria-keyshortcuts={shortcut}
      data-repeatable={isRepeatable}
      title={shortcut ? `${label} (${shortcut})` : label}
      onClick={isDisabled ? undefined : onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
