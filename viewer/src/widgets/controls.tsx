/** Small inputs. */
import { useEffect, useState } from 'preact/hooks';
import { Icon } from './Icon';

interface Props<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

/** Reports its text once typing pauses. */
export function SearchBox({ label, value, onChange }: Props<string>) {
  const [text, setText] = useState(value);
  useEffect(() => setText(value), [value]);
  useEffect(() => {
    if (text === value) return;
    const timer = setTimeout(() => onChange(text), 120);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <label class="search-box">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        maxLength={500}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
    </label>
  );
}

/** Reports its text on Enter or on leaving, and is not disturbed by new values meanwhile. */
export function TextField(props: Props<string> & { placeholder?: string; disabled?: boolean }) {
  const [draft, setDraft] = useState<string | null>(null);
  const commit = () => {
    if (draft !== null && draft !== props.value) props.onChange(draft);
    setDraft(null);
  };
  return (
    <input
      type="text"
      aria-label={props.label}
      placeholder={props.placeholder}
      disabled={props.disabled}
      spellcheck={false}
      value={draft ?? props.value}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onBlur={commit}
      onClick={(event) => event.stopPropagation()}
      onKeyDown={(event) => event.key === 'Enter' && commit()}
    />
  );
}

export function Check({
  label,
  value,
  onChange,
  disabled,
}: Props<boolean> & { disabled?: boolean }) {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={value}
        disabled={disabled}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

type Options<Value> = Props<Value> & { options: (readonly [Value, string])[] };

export function Select<Value>({ label, value, options, onChange }: Options<Value>) {
  return (
    <select
      aria-label={label}
      title={label}
      value={options.findIndex(([option]) => option === value)}
      onClick={(event) => event.stopPropagation()}
      onChange={(event) => {
        const chosen = options[event.currentTarget.selectedIndex];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {options.map(([, text], index) => (
        <option value={index}>{text}</option>
      ))}
    </select>
  );
}

/** A few options side by side. */
export function Choice<Value>({ label, value, options, onChange }: Options<Value>) {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}
