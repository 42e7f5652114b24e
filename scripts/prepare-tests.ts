import { ensureChromium } from "./hosts/install-chromium.ts";

ensureChromium();
