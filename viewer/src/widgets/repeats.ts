/**
 * For an element around buttons that give way to others when pressed: the second click of a double
 * click, or a key that is held, would press whichever has taken the place.
 */
export const IGNORING_REPEATS = {
  onClickCapture(event: MouseEvent): void {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest('button'))
      event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent): void {
    if (event.repeat && event.key === 'Enter') event.preventDefault();
  },
};
