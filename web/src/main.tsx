// Where the page starts.
import { render } from "preact";
import { Portal } from "./shell/Portal";
import { applyTheme } from "./shell/theme";

applyTheme();
render(<Portal />, document.body);
