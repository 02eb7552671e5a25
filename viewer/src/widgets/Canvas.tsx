/**
 * A canvas that fills its parent and is sharp at any density. It repaints, at most once a frame, when
 * it is rendered or when a signal that the last painting read has changed.
 */
import { effect, signal, useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { palette } from '../state/theme';
import { type Gestures, listenToGestures } from './gestures';
import { Pen } from './pen';
import { type Size, useSize } from './use-size';

const density = signal(devicePixelRatio);

(function watchDensity() {
  density.value = devicePixelRatio;
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  query.addEventListener('change', watchDensity, { once: true });
})();

interface Props {
  label: string;
  paint: (pen: Pen) => void;
  gestures: (size: Size) => Gestures;
  /** Makes it a stop for Tab. */
  onKeyDown?: (event: KeyboardEvent) => void;
}

export function Canvas(props: Props) {
  const element = useRef<HTMLCanvasElement>(null);
  const size = useSize(element);
  const latest = useSignal(props);
  useLayoutEffect(() => {
    latest.value = props;
  });

  useLayoutEffect(() => {
    const canvas = element.current;
    const context = canvas?.getContext('2d', { alpha: false });
    if (!canvas || !context) return;
    listenToGestures(canvas, () => latest.value.gestures(size.value));

    let [frame, stop] = [0, (): void => undefined];
    const paint = () => {
      const { width, height } = size.value;
      const across = Math.round(width * density.value);
      const down = Math.round(height * density.value);
      if (canvas.width !== across || canvas.height !== down)
        [canvas.width, canvas.height] = [across, down];
      if (across > 0 && down > 0)
        latest.value.paint(new Pen(context, size.value, density.value, palette.value));
    };
    const paintAndWatch = () => {
      stop();
      let painted = false;
      stop = effect(() => {
        if (painted) frame = requestAnimationFrame(paintAndWatch);
        else paint();
        painted = true;
      });
    };
    paintAndWatch();
    return () => {
      stop();
      cancelAnimationFrame(frame);
    };
  }, []);

  return (
    <canvas
      ref={element}
      role="img"
      aria-label={props.label}
      tabIndex={props.onKeyDown && 0}
      onKeyDown={props.onKeyDown}
    />
  );
}
