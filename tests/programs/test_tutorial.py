#!/usr/bin/env python3
"""Follows docs/tutorial.md in one shell, and holds what each command prints against what the page shows.

In a code block, "$ " opens a command and "> " continues it. In the output, "..." stands for any text, or alone for
any lines. Spacing, dates and the user's name may differ.
"""

import os
import pwd
import re
import unittest
from dataclasses import dataclass, field

from harness import BUILD, TOP, ProgramTest, squeezed

MARK = "@@command-ended@@"


@dataclass
class Step:
    command: str
    shown: list[str] = field(default_factory=list)


def read_steps(page: str) -> list[Step]:
    steps = []
    for block in re.findall(r"^```console\n(.*?)^```$", page, re.MULTILINE | re.DOTALL):
        for line in block.splitlines():
            if line.startswith("$ "):
                steps.append(Step(line[2:]))
            elif line.startswith(">") and not steps[-1].shown:
                steps[-1].command += "\n" + line[2:]
            else:
                steps[-1].shown.append(line)
    return steps


def pattern_of(shown: list[str]) -> str:
    pattern = ""
    for line in squeezed("\n".join(shown)):
        pattern += r"(.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
    pattern = re.sub(r"\d{4}\\-\d\d\\-\d\dT[\d:]{8}", r"[-:T\\d]{19}", pattern)
    pattern = re.sub(r"(\\-){10,}", "-+", pattern)
    return pattern.replace("alice", re.escape(pwd.getpwuid(os.getuid()).pw_name))


class Tutorial(ProgramTest):
    def test_each_command_prints_what_the_page_shows(self) -> None:
        checkout = self.folder / "checkout"
        (checkout / "build").mkdir(parents=True)
        (checkout / "build/release").symlink_to(BUILD)
        (checkout / "examples").symlink_to(TOP / "examples")
        # The page chooses this folder, and the harness stops what is left in it.
        self.environment["BERTH_STATE_DIR"] = str(checkout / "build/tutorial/state")

        steps = read_steps((TOP / "docs/tutorial.md").read_text())
        self.assertGreater(len(steps), 15)
        script = "".join(f"{step.command}\necho {MARK}$?\n" for step in steps)
        output = self.sh(f"PATH=/usr/bin:/bin; unset BERTH_STATE_DIR; cd checkout; exec 2>&1\n{script}")
        results = re.findall(rf"(.*?){MARK}(\d+)\n", output, re.DOTALL)
        for step, (printed, status) in zip(steps, results, strict=True):
            with self.subTest(step.command):
                text = "".join(line + "\n" for line in squeezed(printed))
                self.assertTrue(re.fullmatch(pattern_of(step.shown), text), "it printed:\n" + printed)
                self.assertEqual(status != "0", any(": error: " in line for line in step.shown))


if __name__ == "__main__":
    unittest.main()
