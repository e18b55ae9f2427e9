// The files that a game file names, such as its level sheet.

/** Those of `files` that `others` lacks, or has another text for. */
export const differing = (files, others) =>
  files.filter(({ name, text }) => !others.some((it) => it.name === name && it.text === text));

/** For a request, in which a full sheet would not fit as text. */
export const gzipped = (files) =>
  Promise.all(
    files.map(async ({ name, text }) => {
      const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
      const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
      return { name, gzip: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
    }),
  );
