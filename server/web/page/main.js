import { call } from "./api.js";
import { $, count } from "./dom.js";
import "./conflicts.js";
import "./teams.js";

function showView() {
  const view = location.hash === "#conflicts" ? "#conflicts" : "#teams";
  for (const main of document.querySelectorAll("main")) main.hidden = main.dataset.view !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === view ? "page" : null;
}

addEventListener("hashchange", showView);
showView();

$("#network").textContent = await call("GetStatus", {}, undefined, "DirectoryService").then(
  ({ experts, papers }) =>
    experts ? `${count(experts, "person", "people")} · ${count(papers, "work")}` : "This network is still empty",
  (error) => error.message,
);
