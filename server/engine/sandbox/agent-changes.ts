/** With an index of its own, what an agent stages or commits makes no difference. */
const stageAll = (index: string): string => `export GIT_INDEX_FILE=${index}
[ -e $GIT_INDEX_FILE ] || git read-tree HEAD
git add --all >&2`;

/** A script that prints the buggy commit, and a tree of the workspace as the build left it. */
export const noteStart = (index: string): string => `${stageAll(index)}
echo "$(git rev-parse HEAD) $(git write-tree)"`;

/**
 * A script that prints a patch of the files that have changed since `noteStart` printed `start`. It is made against
 * the commit and has no file that the build made, so it also applies where the build wrote something else.
 */
export const printChanges = (index: string, start: string): string => `set -- ${start.trim()}
${stageAll(index)}
git diff-index --cached --name-only -z $2 >${index}-changed
export GIT_INDEX_FILE=${index}-patch
git read-tree $1
git update-index --add --remove --replace -z --stdin <${index}-changed
git diff-tree -r --name-only --diff-filter=A -z $1 $2 | git update-index --force-remove -z --stdin
git diff-index --cached --patch --binary --no-ext-diff $1`;
