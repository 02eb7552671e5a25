/* The categories and names by which an import knows Lapse's own export again. */
#ifndef LAPSE_CONVERT_CHROME_CATEGORIES_H
#define LAPSE_CONVERT_CHROME_CATEGORIES_H

#define LP_CATEGORY_PREFIX "lapse."
#define LP_CATEGORY_FRAME "lapse.frame"
#define LP_CATEGORY_STARTUP_FRAME "lapse.startup_frame"
#define LP_CATEGORY_MESSAGE "lapse.message"
#define LP_CATEGORY_FLOW "lapse.flow"
/* The name that stands for the main frame set. */
#define LP_MAIN_FRAMES "frame"

#endif
