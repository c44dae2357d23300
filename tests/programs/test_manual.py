#!/usr/bin/env python3
"""The manual pages, as man and groff read them."""

import re
import unittest

from harness import BERTH, BUILD, ProgramTest

PAGES = BUILD / "share/berth/man/man1"


class Manual(ProgramTest):
    def commands(self) -> list[str]:
        links = [path.name for path in BERTH.parent.iterdir() if path.is_symlink()]
        return links + [f"berth {name}" for name in re.findall(r"^  (\S+)", self.sh("berth --help"), re.MULTILINE)]

    def test_each_command_has_a_page_with_every_option_of_its_help(self) -> None:
        commands = self.commands()
        self.assertLessEqual({"sbatch", "show_job", "berth up"}, set(commands))
        self.assertCountEqual([page.stem for page in PAGES.iterdir()], ["berth", *(c.replace(" ", "-") for c in commands)])
        for command in commands:
            with self.subTest(command):
                page = self.sh(f"man {command}")
                self.assertRegex(page, rf"SYNOPSIS\n +{command} ")
                options = re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", self.sh(f"{command} --help"), re.MULTILINE)
                self.assertIn("--version", options)
                for option in options:
                    self.assertRegex(page, rf"\n {{7}}(-\w, )?{option}(?![\w-])")

    def test_no_page_makes_groff_warn_and_whatis_reads_each(self) -> None:
        for page in PAGES.iterdir():
            with self.subTest(page.name):
                self.sh(f"groff -man -Tutf8 -ww -z '{page}' && MANWIDTH=80 man --warnings=w -l '{page}'")
                self.assertRegex(self.sh(f"lexgrog '{page}'"), rf'"{page.stem} - [a-z][^.]+')

    def test_a_page_has_the_variables_and_the_commands_of_its_own_command(self) -> None:
        self.assertRegex(self.sh("man salloc"), r"SALLOC_PARTITION\s+as --partition")
        self.assertNotIn("SBATCH_", self.sh("man salloc"))
        self.assertRegex(self.sh("man scontrol"), r"(?s)COMMANDS.*hold JOBS\s+keep jobs from starting")
        self.assertRegex(self.sh("man berth"), r"(?s)why +say why a job waits.*berth-why\(1\).*sbatch\(1\)")

    def test_berth_env_puts_its_pages_first_and_keeps_the_systems_in_each_shell(self) -> None:
        for shell in "dash", "bash", "zsh":
            with self.subTest(shell):
                line = 'set -eu; unset MANPATH; eval "$(berth env)"; command -v sbatch; man -w sbatch; manpath -q'
                program, page, folders = self.sh(line, shell).splitlines()
                self.assertEqual([program, page], [str(BERTH.with_name("sbatch")), str(PAGES / "sbatch.1")])
                self.assertIn("/usr/share/man", folders.split(":"))


if __name__ == "__main__":
    unittest.main()
