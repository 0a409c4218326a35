// What the person is told: the words, a second line, the tone, and the path of a 24-unit icon.

const EYE = "M2 12q10-13 20 0q-10 13-20 0zM12 9a3 3 0 1 0 .01 0";
const TICK = "M4.5 12.5l5 5 10-11";

export const INSTRUCTIONS = {
  wait: ["One moment", "The camera is not ready", "", "M12 3a9 9 0 1 0 .01 0M12 7v5l3 2"],
  welcome: ["Welcome", "The operator will start when you are ready", "", EYE],
  look: ["Look into the camera", "", "warn", EYE],
  closer: ["Come closer", "", "warn", "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6"],
  back: ["Move back", "", "warn", "M20 10h-6V4M4 14h6v6M14 10l7-7M10 14l-7 7"],
  centre: ["Move to the middle", "", "warn", "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M12 10a2 2 0 1 0 .01 0"],
  open: ["Open wider", "", "warn", "M3 14q9-10 18 0q-9 10-18 0zM12 12a2 2 0 1 0 .01 0M12 5V2M6 7L4.5 4.5M18 7l1.5-2.5"],
  straight: ["Look straight ahead", "", "warn", EYE],
  still: ["Hold still", "", "live", "M12 3a9 9 0 1 0 .01 0M12 9a3 3 0 1 0 .01 0"],
  next: ["Good", "Your other eye is next", "good", TICK],
  done: ["Done", "Thank you", "good", TICK],
  recognised: ["Recognised", "Thank you", "good", TICK],
  unknown: ["Not recognised", "Please speak to the operator", "bad", "M6 6l12 12M18 6L6 18"],
  again: ["Please wait", "The operator will help you", "warn", "M20 12a8 8 0 1 1-2.5-5.8M20 3v4.5h-4.5"],
};

export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
