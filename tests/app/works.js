// A made-up plant that has been running for some months.

export const RECIPES = `mix,valid from,class,exposure,consistency,volume,cem_i,ash,water,sand,gravel_8,gravel_16,pce
RC25,2025-01-01,C25/30,XC2,S3,20000,300,60,168,740,320,770,2.4
RC30,2025-01-01,C30/37,XC4,S3,10000,350,50,165,710,320,770,3.0
`;

/** A day in the local calendar, as the server and the browser count them. */
export function daysAgo(days) {
  const date = new Date();
  date.setDate(date.getDate() - days);
  return date.toLocaleDateString("sv");
}

/** Numbers from 0 to 1, the same for the same seed. */
export function seeded(seed) {
  let state = seed + 1;
  return () => {
    for (let round = 0; round < 3; round++) state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/**
 * A sample a day, with every result that was due before today. The ticket 1000 + N is N days old, and of RC25 if N is
 * even. RC30 has `fall` less strength in the last 70 days.
 */
export function register({ days = 150, fall = 0 } = {}) {
  const random = seeded(27);
  const row = (_, index) => {
    const [old, scatter] = [days - index, 6 * (random() + random() - 1)];
    const strength = old % 2 ? (54 + scatter) * (old < 70 ? 1 - fall : 1) : 44 + scatter;
    const results = [old > 7 ? (0.7 * strength).toFixed(1) : "", old > 28 ? strength.toFixed(1) : ""];
    return [1000 + old, daysAgo(old), old % 2 ? "RC30" : "RC25", 110 + 5 * Math.floor(7 * random()), ...results].join();
  };
  return ["ticket,date,mix,slump,cube strength 7 d,cube strength 28 d", ...Array.from({ length: days }, row)].join(
    "\n",
  );
}

/** Gives a server's plant a book with those recipes, and with some samples. */
export function withBook(samples) {
  return (server) => {
    server.write("plant.toml", `book = "plant.db"\n${server.read("plant.toml")}`);
    server.write("recipes.csv", RECIPES);
    server.cli("book", "add", "plant.toml", "recipes.csv", "--by", "Lab");
    if (!samples) return;
    server.write("register.csv", samples);
    server.cli("book", "add", "plant.toml", "register.csv", "--by", "Lab");
  };
}
