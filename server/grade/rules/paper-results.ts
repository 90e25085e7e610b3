/** What the AgentBug-Smith paper reports on its own instances. None of it was run by Bugsmith. */
export const PAPER_RESULTS = {
  paper: "AgentBug-Smith",
  authors: "Cheng, Rahardja, Zhang, Chen, Chen and Lou",
  instances: 200,
  systems: [
    { name: "mini-SWE-agent", plausible: 0.195, correct: 0.09, cost: 0.38 },
    { name: "OpenHands", plausible: 0.175, correct: 0.085, cost: 0.03 },
    { name: "AutoCodeRover", plausible: 0.06, correct: 0.035, cost: 0.04 },
  ],
} as const;
