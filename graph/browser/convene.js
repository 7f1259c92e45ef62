// Community Edition has no setting that gives Browser a style or queries, so they go into its local storage.
const stored = (key) => JSON.parse(localStorage.getItem(`neo4j.${key}`));
const store = (key, value) => localStorage.setItem(`neo4j.${key}`, JSON.stringify(value));
const FOLDER = "convene";

const { style, queries } = await (await fetch("convene.json")).json();
const favorites = Object.entries(queries).map(([title, cypher]) => ({
  id: `${FOLDER}: ${title}`,
  folder: FOLDER,
  content: `// ${title}\n${cypher}`,
}));
const theUsersOwn = (key) => (stored(key) ?? []).filter(({ id }) => !id?.startsWith(FOLDER));

store("documents", [...favorites, ...theUsersOwn("documents")]);
store("folders", [{ id: FOLDER, name: "Convene" }, ...theUsersOwn("folders")]);
if (!stored("grass")?.["node.Expert"]) store("grass", style);
store("settings", {
  initCmd: favorites.at(-1).content,
  useReadTransactions: true,
  allowCrashReports: false,
  allowUserStats: false,
  ...stored("settings"),
});
location.replace(`./${location.search}`);
