/** ListItem icons on a grid of 16, and the button that shows one. */

const PATHS = {
  left: 'M10 3.5 5.5 8l4.5 4.5',
  right: 'M6 3.5 10.5 8 6 12.5',
  up: 'M3.5 10 8 5.5l4.5 4.5',
  down: 'M3.5 6 8 10.5 12.5 6',
  close: 'M4 4l8 8M12 4l-8 8',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14',
  zoom: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  range: 'M2.5 3v10M13.5 3v10M5 8h6M6.5 6.5 5 8l1.5 1.5M9.5 6.5 11 8 9.5 9.5',
  chart: 'M3 13.5v-4M6.3 13.5v-10M9.7 13.5v-7M13 13.5V11',
  pin: 'M5.5 2.5h5M6.5 2.5V7L4 10h8L9.5 7V2.5M8 10v4',
  theme: 'M13.5 9.5A5.7 5.7 0 0 1 6.5 2.5a5.7 5.7 0 1 0 7 7z',
  help: 'M5.5 5.8a2.5 2.5 0 1 1 3.8 2.1C8.5 8.4 8 8.9 8 10M8 13v.01',
  settings: 'M2.5 5h6M11.5 5h2M10 3v4M2.5 11h2M7.5 11h6M6 9v4',
  details: 'M2 3h12v10H2zM10 3v10',
  warning: 'M8 2.5 14 13H2zM8 6.5v3M8 11.3v.01',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  follow: 'M3.5 3.5 9.5 8l-6 4.5zM12.5 3.5v9',
  export: 'M8 2.5V10M5 7l3 3 3-3M3 11v2.5h10V11',
  bookmark: 'M4.5 2.5h7v11L8 10.8l-3.5 2.7z',
};

type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface ButtonProps {
  icon: IconName;
  label: string;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon, label, shortcut, pressed, disabled, onClick }: ButtonProps) {
  return (
    <button
      type="button"
      class="quiet square"
      aria-label={label}
      aria-pressed={pressed}
      title={shortcut ? `${label} (${shortcut})` : label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
