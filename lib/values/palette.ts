// Makes readable colours of any brand colour, by the contrasts that WCAG asks for.
import { colord, extend, type Colord } from 'colord';
import a11yPlugin from 'colord/plugins/a11y';
import mixPlugin from 'colord/plugins/mix';
import namesPlugin from 'colord/plugins/names';
import { z } from 'zod';

extend([a11yPlugin, mixPlugin, namesPlugin]);

const TEXT_CONTRAST = 4.5;
const SHAPE_CONTRAST = 3;
/** A button is known by its label, so it can stay yellow on white. It only must not vanish. */
const FILL_CONTRAST = { light: 1.25, dark: 2 };

/** For whoever has no brand colour. */
export const DEFAULT_COLOR = '#4f46e5';

/** As in app/globals.css. `subtle` is the ground with the least contrast. */
const grounds = {
  light: { surface: '#ffffff', subtle: '#f1f1f4' },
  dark: { surface: '#17171b', subtle: '#222228' },
};

export type Palette = Record<
  'accent' | 'accent-fill' | 'accent-hover' | 'accent-ink' | 'accent-soft' | 'on-accent',
  string
>;

/** Design tools copy a hex colour without its `#`. */
function readColor(text: string): Colord {
  return colord(/^[0-9a-f]{6}$/i.test(text) ? `#${text}` : text);
}

/** Any opaque colour in CSS's common spellings, as `#rrggbb`. */
export const cssColor = z
  .string()
  .trim()
  .refine(
    (text) => readColor(text).isValid() && readColor(text).alpha() === 1,
    'must be an opaque colour, such as "#0f766e"',
  )
  .transform((text) => readColor(text).toHex());

/** The nearest colour of the same hue that has this contrast with the ground. */
function standingOut(color: Colord, ground: string, contrast: number): Colord {
  const step = colord(ground).isDark() ? 0.01 : -0.01;
  let shade = color;
  for (let steps = 1; steps <= 100 && shade.contrast(ground) < contrast; steps++) {
    shade = colord(color.lighten(steps * step).toHex());
  }
  return shade;
}

export function paletteOf(brandColor: string, theme: keyof typeof grounds): Palette {
  const color = colord(brandColor);
  const { surface, subtle } = grounds[theme];
  const accent = standingOut(color, surface, SHAPE_CONTRAST);
  const soft = colord(surface).mix(accent, 0.1).toHex();
  const ink = standingOut(standingOut(accent, subtle, TEXT_CONTRAST), soft, TEXT_CONTRAST);
  const fill = standingOut(color, surface, FILL_CONTRAST[theme]);
  const takesWhite = fill.contrast('#ffffff') >= TEXT_CONTRAST;

  return {
    accent: accent.toHex(),
    'accent-fill': fill.toHex(),
    'accent-hover': fill.lighten(takesWhite ? -0.06 : 0.06).toHex(),
    'accent-ink': ink.toHex(),
    'accent-soft': soft,
    'on-accent': takesWhite ? '#ffffff' : '#000000',
  };
}
