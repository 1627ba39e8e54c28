"""Holds debian/ to the rest of the tree. scripts/check-dist builds and installs the packages."""

import re

from support.running import ROOT


def text(path):
    return (ROOT / path).read_text()


def test_the_packages_have_the_version_of_the_command(dwfind):
    assert text("debian/changelog").startswith(f"dwfind ({dwfind('--version').out.split()[1]}) ")


def test_they_build_on_what_the_scripts_install():
    asked = re.search(r"^Build-Depends:(.*?)^\S", text("debian/control"), re.M | re.S)[1]
    installed = re.search(r"^build=\((.*?)\)", text("scripts/install-deps"), re.M | re.S)[1]
    build_essential = {"gcc", "libc6-dev", "dpkg-dev"}
    assert set(installed.split()) - build_essential - set(re.findall(r"^ ([^ ,]+)", asked, re.M)) == set()


def test_each_node_of_the_version_script_has_a_version():
    nodes = re.findall(r"^(\w+) \{", text("src/libdwfind.map"), re.M)
    assert re.findall(r"\(symver\)(\w+)", text("debian/libdwfind1.symbols")) == nodes
