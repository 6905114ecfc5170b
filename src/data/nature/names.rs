//! What a column's name suggests. Names only break ties between columns that the values cannot tell
//! apart.

use crate::words::{mentions, words};

/// Whether the whole name is that of a market's price, return or yield, which is known as its
/// period ends. A word inside a longer name says nothing: “Retail sales volume” is a statistic.
pub fn is_a_markets(name: &str) -> bool {
    const WHOLE_NAMES: &str = "ret,return,returns,log ret,log return,excess ret,excess \
                               return,total return,price,open,high,low,close,last,close last,adj \
                               close,adjusted close,yield,mkt,mkt rf,rf,smb,hml,rmw,cma,mom";
    let name = words(name).join(" ");
    WHOLE_NAMES.split(',').any(|market| market == name)
}

pub fn is_volume(name: &str) -> bool {
    matches!(words(name).as_slice(), [word] if word.starts_with("vol"))
}

pub fn suggests_a_return(name: &str) -> bool {
    mentions(name, "ret rets return returns xr pnl mkt smb hml rmw cma")
}

pub fn suggests_a_price(name: &str) -> bool {
    mentions(name, "close price px last nav spot") && !mentions(name, "open high low bid ask")
}

/// A rate moves in points, so it is not forecast by its log change.
pub fn suggests_a_rate(name: &str) -> bool {
    mentions(
        name,
        "rate unrate unemployment inflation yield yields spread carry dgs gs tb tbl lty fedfunds \
         aaa baa libor sofr euribor",
    )
}

/// Whether the name says that the column holds a later value.
pub fn suggests_the_future(name: &str) -> bool {
    mentions(name, "next ahead tomorrow")
}

/// Such a word may also name a forward rate or a price target, so it says nothing of a level.
pub fn suggests_a_label(name: &str) -> bool {
    mentions(name, "fwd forward future lead target label")
}

/// Whether it names something that is counted or measured, and not traded.
pub fn suggests_a_quantity(name: &str) -> bool {
    mentions(
        name,
        "sales sold gdp population revenue passengers visitors visits customers users orders \
         units demand load consumption traffic rides trips calls cases births deaths arrivals \
         temperature temp rainfall co2 emissions kwh mwh mw",
    )
}
