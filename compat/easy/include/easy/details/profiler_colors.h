// easy_profiler's colours, as 0xAARRGGBB. The values are Google's Material palette of 2014.
#ifndef LAPSE_EASY_COLORS_H
#define LAPSE_EASY_COLORS_H

#include <cstdint>

namespace profiler {

typedef uint32_t color_t;

namespace colors {

constexpr color_t color(uint8_t red, uint8_t green, uint8_t blue, uint8_t alpha = 0xff) {
    return color_t(alpha) << 24 | color_t(red) << 16 | color_t(green) << 8 | color_t(blue);
}
constexpr color_t modify_alpha32(color_t original, color_t alpha_bits) {
    return (original & 0x00ffffffu) | (alpha_bits & 0xff000000u);
}
constexpr color_t modify_alpha8(color_t original, uint8_t alpha) {
    return modify_alpha32(original, color_t(alpha) << 24);
}

constexpr color_t Null = 0, Black = 0xff000000, White = 0xffffffff, RichRed = 0xffff0000,
                  RichGreen = 0xff00ff00, RichBlue = 0xff0000ff;

constexpr color_t Red50 = 0xffffebee, Red100 = 0xffffcdd2, Red200 = 0xffef9a9a, Red300 = 0xffe57373,
                  Red400 = 0xffef5350, Red500 = 0xfff44336, Red600 = 0xffe53935,
                  Red700 = 0xffd32f2f, Red800 = 0xffc62828, Red900 = 0xffb71c1c,
                  RedA100 = 0xffff8a80, RedA200 = 0xffff5252, RedA400 = 0xffff1744,
                  RedA700 = 0xffd50000, Red = Red500;
constexpr color_t Pink50 = 0xfffce4ec, Pink100 = 0xfff8bbd0, Pink200 = 0xfff48fb1,
                  Pink300 = 0xfff06292, Pink400 = 0xffec407a, Pink500 = 0xffe91e63,
                  Pink600 = 0xffd81b60, Pink700 = 0xffc2185b, Pink800 = 0xffad1457,
                  Pink900 = 0xff880e4f, PinkA100 = 0xffff80ab, PinkA200 = 0xffff4081,
                  PinkA400 = 0xfff50057, PinkA700 = 0xffc51162, Pink = Pink500;
constexpr color_t Purple50 = 0xfff3e5f5, Purple100 = 0xffe1bee7, Purple200 = 0xffce93d8,
                  Purple300 = 0xffba68c8, Purple400 = 0xffab47bc, Purple500 = 0xff9c27b0,
                  Purple600 = 0xff8e24aa, Purple700 = 0xff7b1fa2, Purple800 = 0xff6a1b9a,
                  Purple900 = 0xff4a148c, PurpleA100 = 0xffea80fc, PurpleA200 = 0xffe040fb,
                  PurpleA400 = 0xffd500f9, PurpleA700 = 0xffaa00ff, Purple = Purple500;
constexpr color_t DeepPurple50 = 0xffede7f6, DeepPurple100 = 0xffd1c4e9, DeepPurple200 = 0xffb39ddb,
                  DeepPurple300 = 0xff9575cd, DeepPurple400 = 0xff7e57c2,
                  DeepPurple500 = 0xff673ab7, DeepPurple600 = 0xff5e35b1,
                  DeepPurple700 = 0xff512da8, DeepPurple800 = 0xff4527a0,
                  DeepPurple900 = 0xff311b92, DeepPurpleA100 = 0xffb388ff,
                  DeepPurpleA200 = 0xff7c4dff, DeepPurpleA400 = 0xff651fff,
                  DeepPurpleA700 = 0xff6200ea, DeepPurple = DeepPurple500;
constexpr color_t Indigo50 = 0xffe8eaf6, Indigo100 = 0xffc5cae9, Indigo200 = 0xff9fa8da,
                  Indigo300 = 0xff7986cb, Indigo400 = 0xff5c6bc0, Indigo500 = 0xff3f51b5,
                  Indigo600 = 0xff3949ab, Indigo700 = 0xff303f9f, Indigo800 = 0xff283593,
                  Indigo900 = 0xff1a237e, IndigoA100 = 0xff8c9eff, IndigoA200 = 0xff536dfe,
                  IndigoA400 = 0xff3d5afe, IndigoA700 = 0xff304ffe, Indigo = Indigo500;
constexpr color_t Blue50 = 0xffe3f2fd, Blue100 = 0xffbbdefb, Blue200 = 0xff90caf9,
                  Blue300 = 0xff64b5f6, Blue400 = 0xff42a5f5, Blue500 = 0xff2196f3,
                  Blue600 = 0xff1e88e5, Blue700 = 0xff1976d2, Blue800 = 0xff1565c0,
                  Blue900 = 0xff0d47a1, BlueA100 = 0xff82b1ff, BlueA200 = 0xff448aff,
                  BlueA400 = 0xff2979ff, BlueA700 = 0xff2962ff, Blue = Blue500;
constexpr color_t LightBlue50 = 0xffe1f5fe, LightBlue100 = 0xffb3e5fc, LightBlue200 = 0xff81d4fa,
                  LightBlue300 = 0xff4fc3f7, LightBlue400 = 0xff29b6f6, LightBlue500 = 0xff03a9f4,
                  LightBlue600 = 0xff039be5, LightBlue700 = 0xff0288d1, LightBlue800 = 0xff0277bd,
                  LightBlue900 = 0xff01579b, LightBlueA100 = 0xff80d8ff, LightBlueA200 = 0xff40c4ff,
                  LightBlueA400 = 0xff00b0ff, LightBlueA700 = 0xff0091ea, LightBlue = LightBlue500;
constexpr color_t Cyan50 = 0xffe0f7fa, Cyan100 = 0xffb2ebf2, Cyan200 = 0xff80deea,
                  Cyan300 = 0xff4dd0e1, Cyan400 = 0xff26c6da, Cyan500 = 0xff00bcd4,
                  Cyan600 = 0xff00acc1, Cyan700 = 0xff0097a7, Cyan800 = 0xff00838f,
                  Cyan900 = 0xff006064, CyanA100 = 0xff84ffff, CyanA200 = 0xff18ffff,
                  CyanA400 = 0xff00e5ff, CyanA700 = 0xff00b8d4, Cyan = Cyan500;
constexpr color_t Teal50 = 0xffe0f2f1, Teal100 = 0xffb2dfdb, Teal200 = 0xff80cbc4,
                  Teal300 = 0xff4db6ac, Teal400 = 0xff26a69a, Teal500 = 0xff009688,
                  Teal600 = 0xff00897b, Teal700 = 0xff00796b, Teal800 = 0xff00695c,
                  Teal900 = 0xff004d40, TealA100 = 0xffa7ffeb, TealA200 = 0xff64ffda,
                  TealA400 = 0xff1de9b6, TealA700 = 0xff00bfa5, Teal = Teal500;
constexpr color_t Green50 = 0xffe8f5e9, Green100 = 0xffc8e6c9, Green200 = 0xffa5d6a7,
                  Green300 = 0xff81c784, Green400 = 0xff66bb6a, Green500 = 0xff4caf50,
                  Green600 = 0xff43a047, Green700 = 0xff388e3c, Green800 = 0xff2e7d32,
                  Green900 = 0xff1b5e20, GreenA100 = 0xffb9f6ca, GreenA200 = 0xff69f0ae,
                  GreenA400 = 0xff00e676, GreenA700 = 0xff00c853, Green = Green500;
constexpr color_t LightGreen50 = 0xfff1f8e9, LightGreen100 = 0xffdcedc8, LightGreen200 = 0xffc5e1a5,
                  LightGreen300 = 0xffaed581, LightGreen400 = 0xff9ccc65,
                  LightGreen500 = 0xff8bc34a, LightGreen600 = 0xff7cb342,
                  LightGreen700 = 0xff689f38, LightGreen800 = 0xff558b2f,
                  LightGreen900 = 0xff33691e, LightGreenA100 = 0xffccff90,
                  LightGreenA200 = 0xffb2ff59, LightGreenA400 = 0xff76ff03,
                  LightGreenA700 = 0xff64dd17, LightGreen = LightGreen500;
constexpr color_t Lime50 = 0xfff9fbe7, Lime100 = 0xfff0f4c3, Lime200 = 0xffe6ee9c,
                  Lime300 = 0xffdce775, Lime400 = 0xffd4e157, Lime500 = 0xffcddc39,
                  Lime600 = 0xffc0ca33, Lime700 = 0xffafb42b, Lime800 = 0xff9e9d24,
                  Lime900 = 0xff827717, LimeA100 = 0xfff4ff81, LimeA200 = 0xffeeff41,
                  LimeA400 = 0xffc6ff00, LimeA700 = 0xffaeea00, Lime = Lime500;
constexpr color_t Yellow50 = 0xfffffde7, Yellow100 = 0xfffff9c4, Yellow200 = 0xfffff59d,
                  Yellow300 = 0xfffff176, Yellow400 = 0xffffee58, Yellow500 = 0xffffeb3b,
                  Yellow600 = 0xfffdd835, Yellow700 = 0xfffbc02d, Yellow800 = 0xfff9a825,
                  Yellow900 = 0xfff57f17, YellowA100 = 0xffffff8d, YellowA200 = 0xffffff00,
                  YellowA400 = 0xffffea00, YellowA700 = 0xffffd600, Yellow = Yellow500;
constexpr color_t Amber50 = 0xfffff8e1, Amber100 = 0xffffecb3, Amber200 = 0xffffe082,
                  Amber300 = 0xffffd54f, Amber400 = 0xffffca28, Amber500 = 0xffffc107,
                  Amber600 = 0xffffb300, Amber700 = 0xffffa000, Amber800 = 0xffff8f00,
                  Amber900 = 0xffff6f00, AmberA100 = 0xffffe57f, AmberA200 = 0xffffd740,
                  AmberA400 = 0xffffc400, AmberA700 = 0xffffab00, Amber = Amber500;
constexpr color_t Orange50 = 0xfffff3e0, Orange100 = 0xffffe0b2, Orange200 = 0xffffcc80,
                  Orange300 = 0xffffb74d, Orange400 = 0xffffa726, Orange500 = 0xffff9800,
                  Orange600 = 0xfffb8c00, Orange700 = 0xfff57c00, Orange800 = 0xffef6c00,
                  Orange900 = 0xffe65100, OrangeA100 = 0xffffd180, OrangeA200 = 0xffffab40,
                  OrangeA400 = 0xffff9100, OrangeA700 = 0xffff6d00, Orange = Orange500;
constexpr color_t DeepOrange50 = 0xfffbe9e7, DeepOrange100 = 0xffffccbc, DeepOrange200 = 0xffffab91,
                  DeepOrange300 = 0xffff8a65, DeepOrange400 = 0xffff7043,
                  DeepOrange500 = 0xffff5722, DeepOrange600 = 0xfff4511e,
                  DeepOrange700 = 0xffe64a19, DeepOrange800 = 0xffd84315,
                  DeepOrange900 = 0xffbf360c, DeepOrangeA100 = 0xffff9e80,
                  DeepOrangeA200 = 0xffff6e40, DeepOrangeA400 = 0xffff3d00,
                  DeepOrangeA700 = 0xffdd2c00, DeepOrange = DeepOrange500;
constexpr color_t Brown50 = 0xffefebe9, Brown100 = 0xffd7ccc8, Brown200 = 0xffbcaaa4,
                  Brown300 = 0xffa1887f, Brown400 = 0xff8d6e63, Brown500 = 0xff795548,
                  Brown600 = 0xff6d4c41, Brown700 = 0xff5d4037, Brown800 = 0xff4e342e,
                  Brown900 = 0xff3e2723, Brown = Brown500;
constexpr color_t Grey50 = 0xfffafafa, Grey100 = 0xfff5f5f5, Grey200 = 0xffeeeeee,
                  Grey300 = 0xffe0e0e0, Grey400 = 0xffbdbdbd, Grey500 = 0xff9e9e9e,
                  Grey600 = 0xff757575, Grey700 = 0xff616161, Grey800 = 0xff424242,
                  Grey900 = 0xff212121, Grey = Grey500;
constexpr color_t BlueGrey50 = 0xffeceff1, BlueGrey100 = 0xffcfd8dc, BlueGrey200 = 0xffb0bec5,
                  BlueGrey300 = 0xff90a4ae, BlueGrey400 = 0xff78909c, BlueGrey500 = 0xff607d8b,
                  BlueGrey600 = 0xff546e7a, BlueGrey700 = 0xff455a64, BlueGrey800 = 0xff37474f,
                  BlueGrey900 = 0xff263238, BlueGrey = BlueGrey500;

constexpr color_t DarkRed = Red900, DarkBlue = Blue900, DarkCyan = Cyan900, DarkTeal = Teal900,
                  DarkGreen = Green900, DarkBrown = Brown900, Coral = Red200, Rose = PinkA100,
                  Magenta = PurpleA200, DarkMagenta = PurpleA700, SkyBlue = LightBlueA100,
                  Navy = LightBlue800, Mint = LightGreen900, Olive = Lime900,
                  RichYellow = YellowA200, Gold = Amber300, PaleGold = AmberA100, Skin = Orange100,
                  Brick = DeepOrange900, CreamWhite = Orange50, Dark = Grey900, Silver = Grey300,
                  Wheat = Amber100, Default = Wheat;

} // namespace colors
} // namespace profiler

#endif
