// The kiosk's state in the operator's words.

import { capitalised } from "/kiosk/instructions.js";

const FAILURES = {
  duplicate: "Already enrolled under another ID",
  another_eye: "Another eye appeared",
  same_eye: "The same eye again",
  eye_lost: "The person moved away",
  no_usable_eye: "No good picture",
  no_picture: "The camera stopped",
};

export function tell({ phase, id, side, steps, portraits, reason, message, decision }) {
  switch (phase) {
    case "capturing":
      return { tone: "live", headline: `Capturing the ${side} eye`, who: id, detail: `The person's own ${side}.` };
    case "confirm": {
      const headline = `${capitalised(portraits[0].side)} eye captured, quality ${Math.round(portraits[0].quality)}`;
      return { tone: "live", headline, who: id, detail: `Not stored yet. Ask for the ${side} eye.` };
    }
    case "enrolled": {
      const stored = steps.length === 2 ? "Both eyes are stored." : `The ${steps[0].side} eye is stored.`;
      return { tone: "good", headline: message ? "Enrolled, but without a record" : "Enrolled", who: id, detail: message ?? stored };
    }
    case "failed":
      return { tone: "bad", headline: FAILURES[reason] ?? "Refused", who: id, detail: `Nothing stored: ${message}.` };
    case "identifying":
      return { tone: "live", headline: "Identifying", detail: "Either eye will do." };
    case "decided":
      return tellDecision(decision);
    default:
      return { tone: "", headline: "Ready", detail: "Enter an ID to enroll someone, or identify whoever is at the camera." };
  }
}

function tellDecision({ outcome, id, side, score, threshold, detail }) {
  const distance = score === null ? "" : `Distance ${score.toFixed(3)}; a match needs ${threshold.toFixed(3)} or less.`;
  const more = detail ? `${capitalised(detail)}.` : distance;
  return {
    match: { tone: "good", headline: side ? `Match, ${side} eye` : "Match", who: id, detail: more },
    no_match: { tone: "warn", headline: "No match", detail: more },
    no_usable_eye: { tone: "bad", headline: "No usable eye", detail: more },
    ambiguous: { tone: "bad", headline: "Ambiguous", detail: more },
  }[outcome];
}
