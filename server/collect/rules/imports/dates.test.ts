import { expect, it } from "vitest";
import { readDate } from "./dates";

it.each([
  "2025-03-14T15:30:00Z",
  " 2025-03-14 15:30:00.123456 ",
  "2025-03-14T17:30:00+02:00",
  "2025-03-14 10:30 -0500",
  "20250314T153000Z",
  "2025/3/14 15:30",
  "14/03/2025 15:30",
  "3/14/2025 3:30 PM",
  "14.03.2025 15:30:00",
  "Fri, 14 Mar 2025 15:30:00 GMT",
  "March 14, 2025 at 3:30 pm",
  1741966200,
  1741966200000n,
  new Date(1741966200000),
])("reads %s", (value) => {
  expect(readDate(value)).toEqual({ date: "2025-03-14T15:30:00Z" });
});

it("doesn't guess between day and month", () => {
  expect(readDate("03/04/2025").problem).toContain('"03/04/2025" may have the day or the month first');
});

it.each([
  ...["soon", "2025-02-30", "2025-03-14 15:30 PST", 7, {}, "0075-03-14"],
  ...["10:75", "10:60", "10:30:60", "24:00", "25:00 pm", "13:30 am", "0:30 pm", "10:30 +02:75", "10:30 +99"].map(
    (time) => `2025-01-31 ${time}`,
  ),
  "20250131T107500Z",
])("refuses %j", (value) => {
  expect(readDate(value).problem).toContain("is not a date");
});
