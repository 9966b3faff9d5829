//! The classes and standards that an order can name. They are data, so any other goes by its name.

use std::borrow::Cow;
use std::sync::Arc;

use crate::concrete::Specimen::{Cube, Cylinder};
use crate::concrete::Spelling::{European, Indian, Psi};
use crate::concrete::StrengthClass;
use crate::standards::Standard;
use crate::units::MPA_PER_PSI;

/// An exposure class. One of your own annex is `ExposureClass::from("RC25")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExposureClass(pub(super) Cow<'static, str>);

/// A standard. Your own annex goes by its path, as `StandardName::from("harbour.toml")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StandardName(pub(super) Cow<'static, str>);

impl ExposureClass {
    /// The built-in standard that has a designated concrete of this name, such as `RC28/35`.
    pub fn designated_by(&self) -> Option<&'static str> {
        let has_it = |standard: Arc<Standard>| {
            standard.exposure(&self.0).is_ok_and(|(_, own)| own.designated)
        };
        Standard::shipped_names().into_iter().find(|name| Standard::named(name).is_some_and(has_it))
    }
}

impl From<&str> for ExposureClass {
    fn from(name: &str) -> Self {
        Self(name.to_owned().into())
    }
}

impl From<&str> for StandardName {
    fn from(name: &str) -> Self {
        Self(name.to_owned().into())
    }
}

/// Constants of a type. `make` turns the number or the name of each into its value.
macro_rules! constants {
    ($type:ty, $about:literal, |$of:ident| $make:expr; $($name:ident $(= $given:literal)?),+) => {
        impl $type {
            $(#[doc = $about] pub const $name: Self = { let $of = constants!($name $($given)?); $make };)+
        }
    };
    ($name:ident) => { stringify!($name) };
    ($name:ident $given:literal) => { $given };
}

constants!(StandardName, "A standard that is built in.", |name| Self(Cow::Borrowed(name));
    EN_206 = "EN 206", DIN_1045_2 = "DIN 1045-2", ACI_318 = "ACI 318", IS_456 = "IS 456",
    BS_8500 = "BS 8500", NEN_8005 = "NEN 8005", CODIGO_ESTRUCTURAL = "Codigo Estructural");
constants!(ExposureClass, "Of EN 206 or DIN 1045-2.", |name| Self(Cow::Borrowed(name));
    X0, XC1, XC2, XC3, XC4, XD1, XD2, XD3, XS1, XS2, XS3, XF1, XF2, XF3, XF4, XA1, XA2, XA3, XM1, XM2, XM3);
constants!(ExposureClass, "Of ACI 318.", |name| Self(Cow::Borrowed(name));
    F0, F1, F2, F3, S0, S1, S2, S3, W0, W1, W2, C0, C1, C2);
constants!(ExposureClass, "Of IS 456.", |name| Self(Cow::Borrowed(name)); MILD = "mild",
    MODERATE = "moderate", SEVERE = "severe", VERY_SEVERE = "very severe", EXTREME = "extreme");
constants!(StrengthClass, "Of EN 206.", |mpa| Self::new(European, mpa as f64, Cylinder);
    C8_10 = 8, C12_15 = 12, C16_20 = 16, C20_25 = 20, C25_30 = 25, C30_37 = 30, C35_45 = 35,
    C40_50 = 40, C45_55 = 45, C50_60 = 50, C55_67 = 55, C60_75 = 60, C70_85 = 70, C80_95 = 80,
    C90_105 = 90, C100_115 = 100);
constants!(StrengthClass, "Of ACI 318.", |psi| Self::new(Psi, psi as f64 * MPA_PER_PSI, Cylinder);
    PSI_2500 = 2500, PSI_3000 = 3000, PSI_3500 = 3500, PSI_4000 = 4000, PSI_4500 = 4500,
    PSI_5000 = 5000, PSI_6000 = 6000);
constants!(StrengthClass, "Of IS 456.", |mpa| Self::new(Indian, mpa as f64, Cube);
    M15 = 15, M20 = 20, M25 = 25, M30 = 30, M35 = 35, M40 = 40, M45 = 45, M50 = 50);
