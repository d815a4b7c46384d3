// Values that Python defines. See SCRIPT_CONSTANTS in build.py.

import { embedded } from "packets";

export const { BLANK, CONSENSUS_RAMP, DISSOLVED, HEAT_MAP_LIMIT, MEASUREMENT_RAMP, MOST_CURVES, MOST_SETS, NO_GROUP, SIGNIFICANT, STABLE } = embedded.constants;
