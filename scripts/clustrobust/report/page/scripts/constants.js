// Values that Python defines. See SCRIPT_CONSTANTS in build.py.

import { embedded } from "packets";

export const { BLANK, DARK_BLUE, DISSOLVED, HEAT_MAP_KEY, HEAT_MAP_LIMIT, MOST_SETS, SIGNIFICANT, STABLE } = embedded.constants;
