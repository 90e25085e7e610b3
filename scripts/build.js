import { requireNodeVersion } from "../bin/requirements.js";
import { build, installPackages } from "./steps.js";

requireNodeVersion();
installPackages();
build();
