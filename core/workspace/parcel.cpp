#include "workspace/parcel.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "workspace/commits.hpp"
#include "workspace/lending.hpp"

namespace drudge {
namespace {

constexpr const char* given_ref = "refs/drudge/given";

// `add` exits with 1 for what git cannot hold, such as a nested repository with no commit.
constexpr const char* common_script = R"sh(
set -e
own=$(git rev-parse --absolute-git-dir)
export GIT_AUTHOR_NAME=drudge GIT_AUTHOR_EMAIL=drudge@localhost
export GIT_COMMITTER_NAME=drudge GIT_COMMITTER_EMAIL=drudge@localhost
add_all() {
  sparse=$([ ! -e "$own/info/sparse-checkout" ] || echo --sparse)
  git add --all --ignore-errors --no-warn-embedded-repo $sparse || [ $? = 1 ]
}
seal() { tree=$(git write-tree) && git commit-tree --no-gpg-sign "$@" "$tree"; }
)sh";

// Prints the parcel. It works on a copy of the index, and so changes nothing.
constexpr const char* pack_script = R"sh(
pack() (
  facts=$(
    for name in HEAD MERGE_HEAD; do git rev-parse -q --verify $name | sed "s/^/$name /"; done
    git symbolic-ref -q HEAD | sed 's,^refs/heads/,on ,'
    [ ! -f "$own/MERGE_MSG" ] || sed -n '1s/^/message /p' "$own/MERGE_MSG"
    git ls-files --unmerged | sed 's/^/unmerged /'
    printf '%s\n' "$1"
  )
  export GIT_INDEX_FILE="$own/parcel-index"
  rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
  [ ! -f "$own/index" ] || cp -p "$own/index" "$GIT_INDEX_FILE"
  git diff-files -z --name-only --diff-filter=U | git update-index -z --force-remove --stdin
  staged=$(seal -m Index)
  add_all >&2
  parents=$(printf '%s\n' "$facts" | sed -nE 's/^(HEAD|MERGE_HEAD|branch|other) ([0-9a-f]+).*/-p \2/p' | sort -u)
  printf 'Work in progress\n\n%s\n' "$facts" | seal -p "$staged" $parents
)
)sh";

constexpr const char* offer_script = R"sh(
more=$(
  git for-each-ref --format='branch %(objectname) %(refname:lstrip=2)' refs/heads
  git stash list --format='other %H' || :
  for file in "$own"/*/autostash "$own/MERGE_AUTOSTASH"; do [ ! -f "$file" ] || echo "other $(cat "$file")"; done
  git -c core.quotePath=false ls-files --others --exclude-standard | sed -n 's,/$,,p' | while IFS= read -r nested; do
    cd "$GIT_WORK_TREE/$nested" || continue
    rm -f "$own/nested-index"
    echo "other $(export GIT_WORK_TREE=. GIT_INDEX_FILE="$own/nested-index"; add_all && seal -m "Files of $nested")"
  done
)
parcel=$(pack "$more")
git update-ref refs/drudge/parcel "$parcel"
exec git upload-pack "$own"
)sh";

// Takes FILES HEAD BRANCH MERGING MESSAGE. Adding first keeps the times of the files that do not change.
constexpr const char* unpack_script = R"sh(
(cd "$own" && rm -rf index.lock HEAD.lock MERGE_* CHERRY_PICK_HEAD REVERT_HEAD rebase-merge rebase-apply sequencer)
add_all
git read-tree --reset -u "$1"
git clean --quiet -ffd
git read-tree --reset "$1^1"
git cat-file commit "$1" | sed -n 's/^unmerged //p' | git update-index --index-info
git update-ref --no-deref HEAD "$2"
if [ -n "$3" ]; then
  git update-ref "refs/heads/$3" "$2"
  git symbolic-ref HEAD "refs/heads/$3"
fi
if [ -n "$4" ]; then
  echo "$4" >"$own/MERGE_HEAD"
  printf '%s\n' "${5:-Merge $4}" >"$own/MERGE_MSG"
fi
)sh";

// Takes SETTINGS EXCLUDES ATTRIBUTES FOLDER... The refs that stay tell the sender what it need not send
// again.
constexpr const char* renew_script = R"sh(
set -e
had=$(git for-each-ref --format='%(objectname) refs/drudge/had/%(objectname)' refs/tags refs/drudge/given 2>/dev/null | sort -u)
[ -d .git ] || rm -f .git
mkdir -p .git/objects
cd .git
for name in *; do [ "$name" = objects ] || [ "$name" = shallow ] || rm -rf "$name"; done
mkdir refs info
[ -z "$had" ] || echo "$had" >packed-refs
echo 'ref: refs/heads/drudge/none' >HEAD
printf %s "$1" >config
printf %s "$2" >info/exclude
printf %s "$3" >info/attributes
cd ..
shift 3
[ $# = 0 ] || git sparse-checkout set --cone -- "$@"
)sh";

std::string must_print(const Git& git, const char* action, const Finished& finished) {
  if (!finished.ok()) git.fail({action}, finished);
  return std::string{trim(finished.out)};
}

Strings arguments_of(const Parcel& parcel) {
  return {parcel.files.text, parcel.head.text, parcel.branch, parcel.merging.text, parcel.merge_message};
}

// git adds a path to the command of the other side, which `:` swallows.
void talk_to(const Git& git, const Program& other_side, const std::string& flag, Strings arguments,
             const Strings& refspecs) {
  arguments.insert(arguments.end(),
                   {fmt::format("{}=exec {}; :", flag, shell_words(other_side.argv)), git.directory()});
  arguments.insert(arguments.end(), refspecs.begin(), refspecs.end());
  git.with(without(other_side.env, {"GIT_*"}))
      .within(1h)
      .with_setting("protocol.version", "0")
      .with_setting("protocol.file.allow", "always")
      .with_setting("fetch.fsckObjects", "true")
      .run(arguments);
}

}  // namespace

Parcel read_parcel(const Git& git, const Commit& commit) {
  const CommitData data = read_commit(git, commit);
  Parcel parcel{commit};
  for (const std::string& line : lines(data.message)) {
    const std::string key = line.substr(0, line.find(' '));
    const std::string value = line.substr(std::min(line.size(), key.size() + 1));
    const auto parent = [&] {
      Commit named{value.substr(0, value.find(' '))};
      if (std::ranges::count(data.parents, named) > 0) return named;
      throw OutsideFailure{fmt::format("the work from the sandbox lacks its {}", key)};
    };
    if (key == "HEAD") parcel.head = parent();
    if (key == "MERGE_HEAD") parcel.merging = parent();
    if (key == "on") parcel.branch = value;
    if (key == "message") parcel.merge_message = value;
    if (key == "branch") parcel.branches[value.substr(value.find(' ') + 1)] = parent();
    if (key == "other") parcel.others.push_back(parent());
  }
  return parcel;
}

void unpack(const Git& here, const Parcel& parcel) {
  must_print(here, "read-tree",
             here.attempt_script(std::string{common_script} + unpack_script, arguments_of(parcel)));
}

Program DistantCopy::script(const std::string& text, const Strings& arguments) const {
  // An agent may have removed the git directory, and git would then find the one above.
  Program program{{"sh", "-c", "export GIT_DIR=\"$PWD/.git\" GIT_WORK_TREE=\"$PWD\"\n" + text, "sh"},
                  here_.directory()};
  program.argv.insert(program.argv.end(), arguments.begin(), arguments.end());
  for (const auto& [key, value] : {std::pair{"core.hooksPath", "/dev/null"},
                                   {"receive.denyCurrentBranch", "ignore"},
                                   {"receive.shallowUpdate", "true"},
                                   {"receive.autogc", "false"}})
    add_git_setting(program.env, key, value);
  return reach_(program);
}

void DistantCopy::renew(const Git& checkout, const Strings& sparse) const {
  const LentSettings lent = read_lent_settings(checkout);
  Strings arguments{lent.format + lent.text, lent.excludes, lent.attributes};
  arguments.insert(arguments.end(), sparse.begin(), sparse.end());
  must_print(here_, "init", run_program(script(renew_script, arguments), Deadline{10min}));
}

void DistantCopy::send(const Strings& refspecs) const {
  const std::string common = common_script;
  const Commit packed = checked_commit(
      must_print(here_, "commit-tree", here_.attempt_script(common + pack_script + "pack", {})));
  Strings all = refspecs;
  all.push_back(fmt::format("{}:{}", packed, given_ref));
  const std::string receive = "git receive-pack \"$own\"\nexec >&2\n";
  talk_to(here_, script(common + receive + unpack_script, arguments_of(read_parcel(here_, packed))),
          "--receive-pack", {"send-pack", "--quiet", "--force", "--thin", "--signed=false"}, all);
}

void DistantCopy::fetch(const std::string& ref) const {
  talk_to(here_, script(std::string{common_script} + pack_script + offer_script, {}), "--upload-pack",
          {"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules",
           "--no-auto-gc"},
          {"+refs/drudge/parcel:" + ref});
}

}  // namespace drudge
