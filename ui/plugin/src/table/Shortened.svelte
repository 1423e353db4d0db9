<!--
  Text that gives way in its middle, since names and image tags differ at the end. All of it stays in
  the page, for copying and for a screen reader.
-->
<script lang="ts">
  import { widthOf } from '../shared/measure.js';

  const MOST_LETTERS = 16;
  let { text, room }: { text: string; room: number } = $props();
  const tail = $derived.by(() => {
    const letters = [...text.slice(-2 * MOST_LETTERS)].slice(-MOST_LETTERS);
    while (letters.length && widthOf(letters.join('')) > room * 0.45) letters.shift();
    return letters.join('');
  });
</script>

<span style:max-width="{room - widthOf(tail)}px">{text.slice(0, text.length - tail.length)}</span>{tail}

<style>
  span {
    display: inline-block;
    overflow: hidden;
    text-overflow: ellipsis;
    vertical-align: top;
    white-space: pre;
  }
</style>
