import { expect, test } from "vitest";
import { sha256 } from "../../server/engine/base/hash";
import { authoriseBlob } from "../../server/main/system/blobs";
import { temporaryFile } from "../support/repositories";
import { Installation } from "./installation";

const TABLE = "system,instance_id,resolved\nkept,a-1,1\nremoved,a-1,0\n";

test("a file of reported results is public only while all its systems are on the board", async () => {
  const app = new Installation();
  const { context } = app.open();
  const readAs = (role: "curator" | null) => () =>
    authoriseBlob({ ...context, caller: { role, account_id: null } }, sha256(TABLE));
  const bringIn = () => app.run("import", temporaryFile("table.csv", TABLE), "--board", "outside");

  await bringIn();
  expect(readAs(null)).not.toThrow();
  await app.run("boards", "remove", "outside", "--system", "removed");
  expect(readAs(null)).toThrow();
  expect(readAs("curator")).not.toThrow();
  await bringIn();
  expect(readAs(null)).not.toThrow();
});
