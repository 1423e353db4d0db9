import type { Plugin } from 'vite';

const FORMATTER = "new Intl.NumberFormat(domEnv ? nav.language : 'en-US')";

/** uPlot fails to load where `navigator.language` is no language tag, as in WebKitGTK with `LANG=C`. */
export function uplotLocale(): Plugin {
  return {
    name: 'uplot-locale',
    transform: {
      filter: { id: /uPlot\.esm\.js$/ },
      handler(code) {
        if (!code.includes(FORMATTER)) this.error('uPlot formats numbers in another way than expected');
        return { code: code.replace(FORMATTER, "new Intl.NumberFormat('en-US')"), map: null };
      },
    },
  };
}
