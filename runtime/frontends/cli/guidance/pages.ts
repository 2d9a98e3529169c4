export const manual = () => import("./manual.ts");
export const show = async (...words: string[]) => (await manual()).show(words);
