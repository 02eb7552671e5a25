/** A viewer in a tab, worked and read as a person would: by pointer and keys, roles and text. */
import type { Locator, Page } from 'playwright-core';
import { expect } from 'vitest';

export const [DEPTH_HEIGHT, LOCK_HEIGHT, MARKS_HEIGHT] = [17, 15, 11];
export const [US, MS] = [1e3, 1e6];
export const HOSTILE = '<img src=x onerror=alert(1)>';

export const matching = (pattern: RegExp): unknown => expect.stringMatching(pattern);

type Spot = [x: number, y: number];

export async function boxOf(locator: Locator) {
  const box = await locator.boundingBox();
  if (!box) throw new Error('The element is not on screen.');
  return box;
}

/** The names and values of the lists of facts in an element. */
export function factsOf(locator: Locator): Promise<Record<string, string>> {
  return locator
    .locator('dt')
    .evaluateAll((names) =>
      Object.fromEntries(
        names.map((name) => [name.textContent, name.nextElementSibling?.textContent ?? '']),
      ),
    );
}

export class Viewer {
  constructor(
    readonly page: Page,
    readonly url: string,
    readonly stopServer: () => Promise<void>,
  ) {}

  async close(): Promise<void> {
    await this.page.close();
    await this.stopServer();
  }

  get header() {
    return this.page.getByRole('banner');
  }
  get details() {
    return this.page.getByRole('complementary', { name: 'Details' });
  }
  get tooltip() {
    return this.page.getByRole('tooltip');
  }
  get panel() {
    return this.page.getByRole('tabpanel');
  }
  get timeline() {
    return this.canvas('Zones over time');
  }

  canvas = (name: string) => this.page.getByRole('img', { name });
  button = (name: string, within: Page | Locator = this.page) =>
    within.getByRole('button', { name, exact: true });
  row = (name: string) => this.page.getByRole('listitem', { name, exact: true });
  grid = (name: string) => this.page.getByRole('grid', { name, exact: true });

  /** Goes to a place, as by a link. */
  async go(fragment = ''): Promise<void> {
    await this.page.mouse.move(0, 0);
    await this.page.goto(`${this.url}#${fragment}`);
    await this.settled();
  }

  /** The same in a page that has forgotten all that was done in it. */
  async start(fragment = ''): Promise<void> {
    await this.page.goto('about:blank');
    await this.go(fragment);
  }

  /** Shows a stretch of time. Returns a function that gives the x of a time in it. */
  async show(begin: number, span: number, more = ''): Promise<(time: number) => number> {
    await this.go(`view=${begin},0,${span}&${more}`);
    const { x, width } = await boxOf(this.timeline);
    return (time) => x + ((time - begin) / span) * width;
  }

  /** Waits until all that was asked for is drawn. */
  async settled(): Promise<void> {
    await this.timeline.waitFor();
    await this.page.evaluate(async () => {
      for (let calm = 0; calm < 3; calm = document.querySelector('[aria-busy=true]') ? 0 : calm + 1)
        await new Promise(requestAnimationFrame);
    });
  }

  async openPanel(name: string): Promise<void> {
    await this.page.getByRole('tab', { name }).click();
  }

  async search(text: string): Promise<void> {
    await this.page.keyboard.press('/');
    await this.page.getByRole('combobox', { name: 'Zone, function or file' }).fill(text);
    await this.page.keyboard.press('Enter');
  }

  async limitToSelection(): Promise<void> {
    await this.page.getByRole('checkbox', { name: 'Limit to selection' }).check();
  }

  async clickRow(table: string, text: string): Promise<void> {
    await this.grid(table).getByRole('row', { name: text }).first().click();
  }

  async expectPanel(facts: Record<string, unknown>) {
    await expect.poll(() => factsOf(this.panel)).toMatchObject(facts);
  }

  async expectInUrl(field: string, value: string | null) {
    const read = async () =>
      new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1)));
    await expect.poll(async () => (await read()).get(field)).toBe(value);
  }

  /** It is inside the depth whether or not the row has a strip of marks above its zones. */
  async zoneY(row: string, depth: number): Promise<number> {
    return (await boxOf(this.row(row))).y + MARKS_HEIGHT + 4 + depth * DEPTH_HEIGHT;
  }

  async lockY(row: string): Promise<number> {
    return (await boxOf(this.row(row).locator('.lock-name'))).y + LOCK_HEIGHT / 2;
  }

  /** Points at a spot, and checks the tooltip's title and some of its facts. */
  async expectTooltip(spot: Spot, title: string | RegExp, facts: Record<string, unknown> = {}) {
    await this.page.mouse.move(...spot);
    await expect
      .poll(() => this.tooltip.getByRole('heading').allTextContents())
      .toEqual([typeof title === 'string' ? title : expect.stringMatching(title)]);
    await expect.poll(() => factsOf(this.tooltip)).toMatchObject(facts);
  }

  async expectDetails(title: string, facts: Record<string, unknown> = {}) {
    await expect
      .poll(() => this.details.getByRole('heading', { level: 2 }).allTextContents())
      .toEqual([title]);
    await expect.poll(() => factsOf(this.details)).toMatchObject(facts);
  }

  async expectHeader(facts: Record<string, unknown>) {
    await expect.poll(() => factsOf(this.header)).toMatchObject(facts);
  }

  async headerCount(name: string): Promise<number> {
    return Number((await factsOf(this.header))[name]?.replaceAll(',', '') ?? 0);
  }

  async expectMoreFrames(more = 20): Promise<void> {
    const frames = await this.headerCount('Frames');
    await expect.poll(() => this.headerCount('Frames')).toBeGreaterThan(frames + more);
  }

  /** The rows of a table that are on screen, each as its cells by their columns' titles. */
  rowsOf(name: string): Promise<Record<string, string>[]> {
    return this.grid(name).evaluate((grid) => {
      const titles = [...grid.querySelectorAll('[role=columnheader]')].map(
        (cell) => cell.textContent,
      );
      return [...grid.querySelectorAll('[role=rowgroup] > *')].map(
        (row) =>
          Object.fromEntries(
            [...row.children].map((cell, i) => [titles[i] ?? '', cell.textContent]).reverse(),
          ) as Record<string, string>,
      );
    });
  }

  async expectRows(name: string, first: Record<string, unknown>[]) {
    await expect
      .poll(async () => (await this.rowsOf(name)).slice(0, first.length))
      .toMatchObject(first);
  }

  async expectRowCount(name: string, count: number) {
    await expect.poll(() => this.grid(name).getAttribute('aria-rowcount')).toBe(String(count + 1));
  }

  /** The lines of a section of the details, each as its texts joined by " | ". */
  linesOf(section: string): Promise<string[]> {
    const lines = this.details.getByRole('region', { name: section }).locator('.meter');
    return lines.evaluateAll((all) =>
      all.map((line) => [...line.children].map((part) => part.textContent).join(' | ')),
    );
  }

  rowNames(): Promise<(string | null)[]> {
    return this.page.getByRole('listitem').evaluateAll((rows) => rows.map((row) => row.ariaLabel));
  }

  async drag(from: Spot, to: Spot): Promise<void> {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 3 });
    await this.page.mouse.up();
  }

  /** The view as the URL has it. */
  async viewInUrl(): Promise<{ begin: number; span: number }> {
    const fragment = await this.page.evaluate(() => location.hash.slice(1));
    const [start = NaN, fraction = 0, span = NaN] =
      new URLSearchParams(fragment).get('view')?.split(',').map(Number) ?? [];
    return { begin: start + fraction, span };
  }

  /** The colour of a canvas at a spot of the page, as #rrggbb. */
  colorAt(canvas: Locator, spot: Spot): Promise<string> {
    return canvas.evaluate((element: HTMLCanvasElement, [x, y]) => {
      const { left, top } = element.getBoundingClientRect();
      const pixel = element
        .getContext('2d')
        ?.getImageData((x - left) * devicePixelRatio, (y - top) * devicePixelRatio, 1, 1);
      return `#${[...(pixel?.data.slice(0, 3) ?? [])].map((part) => part.toString(16).padStart(2, '0')).join('')}`;
    }, spot);
  }

  themeColor(name: string): Promise<string> {
    return this.page.evaluate(
      (variable) => getComputedStyle(document.body).getPropertyValue(variable),
      `--${name}`,
    );
  }
}
