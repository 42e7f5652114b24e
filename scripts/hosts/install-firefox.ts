// Installs Debian's Firefox if there is none, for the conformance run in it.
import { installFromDebian } from "./debian.ts";
import { findFirefox } from "./programs.ts";

installFromDebian({
  name: "Firefox",
  packages: "firefox-esr",
  purpose: "the conformance tests in it",
  find: findFirefox,
  otherwise: "install Firefox, or set FIREFOX to its path",
});
