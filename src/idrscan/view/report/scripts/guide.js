// The explanation of the tracks, colours and columns, and the list of skipped records.

import { report, usesStructures } from "./data.js";
import {
  addClickListener,
  createElement,
  getElement,
  renderDefinitions,
  setChildren,
} from "./dom.js";
import { capitalise, formatCount, formatInteger } from "./format.js";
import { createSwatch, getClassLabel } from "./legend.js";
import { createProteinColumns } from "./protein_columns.js";
import { VALUE_COLUMNS } from "./region_columns.js";

export function renderGuide() {
  renderDefinitions("track-guide", report.tracks.map(describeTrack));
  renderDefinitions("colour-guide", describeColours());
  let proteinColumns = createProteinColumns();
  if (report.proteins.length === 1) {
    proteinColumns = proteinColumns.filter(({ key }) => key === "length");
  }
  const columns = [...proteinColumns, ...VALUE_COLUMNS].filter(({ explanation }) => explanation);
  const definitions = columns.map(({ label, explanation }) => [label, explanation]);
  renderDefinitions("column-guide", definitions);

  const { model, version, tracks } = report;
  const steps = tracks.map(({ decimals }) => (10 ** -decimals).toFixed(decimals));
  const precision = [...new Set(steps)].join(" or ");
  getElement("provenance").textContent =
    `idrscan ${version}, model ${model.name}. ${model.description.replace(/[^.]$/, "$&.")} ` +
    `This file stores each residue's scores to the nearest ${precision}. ` +
    "Regions and their mean scores were computed before that rounding.";
  getElement("guide").hidden = false;
  addClickListener("show-guide", () => {
    getElement("guide-heading").focus({ preventScroll: true });
    getElement("guide").scrollIntoView();
  });
}

export function renderSkippedRecords() {
  const { skippedCount, skippedMessages } = report;
  const notice = getElement("skipped");
  notice.hidden = skippedCount === 0;
  notice.querySelector("summary").textContent =
    `${formatCount(skippedCount, "input record")} could not be read and ` +
    `${skippedCount === 1 ? "is" : "are"} not in this report`;
  const messages = [...skippedMessages];
  if (skippedCount > messages.length) {
    messages.push(`and ${formatInteger(skippedCount - messages.length)} more`);
  }
  const items = messages.map((message) => createElement("li", {}, message));
  setChildren(notice.querySelector("ul"), items);
}

function describeTrack(track) {
  const sentences = [track.explanation, `Its range is 0 to ${track.scale}.`];
  if (!track.isFromStructure) sentences.push(describeRule(track.rule));
  if (usesStructures() && track.name === "disorder") {
    sentences.push("The score combines the sequence with the protein's structure model.");
    const plainRule = report.rulesWithoutStructure[track.name];
    if (plainRule) sentences.push(`For a protein without one: ${describeRule(plainRule)}`);
  }
  return [`${track.title} (${track.name})`, sentences.join(" ")];
}

function describeRule({ threshold, minLength, maxGap }) {
  let text = `Regions score above the threshold ${threshold}`;
  if (minLength > 1) text += `, over at least ${minLength} residues`;
  if (maxGap > 0) text += `, with gaps of up to ${maxGap} closed`;
  return `${text}.`;
}

function describeColours() {
  const basis = report.orderTrack ? `, by the track ${report.orderTrack}` : "";
  const explanations = {
    disorder: `Predicted to have no fixed structure${basis}.`,
    folded: `Predicted to be ordered${basis}. A segment may contain several domains.`,
    signal_peptide: "An N-terminal peptide that targets the protein for secretion.",
    transmembrane: "Membrane-spanning helices or strands, with their short loops.",
    unknown: "A run of X in the input. It belongs to no region.",
    region: "A region of a track that tells nothing about order, such as binding or linker.",
  };
  for (const track of ["signal_peptide", "transmembrane"]) {
    if (!report.model.tracks.includes(track))
      explanations[track] += " This model does not predict them.";
  }
  if (report.hasAnnotations) explanations.domain = "From the annotation file, not predicted.";
  return Object.entries(explanations).map(([colourClass, explanation]) => [
    createSwatch(colourClass, capitalise(getClassLabel(colourClass))),
    explanation,
  ]);
}
