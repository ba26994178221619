// node robots.mjs ROBOTS_TXT AGENT PATH… prints the paths that another crawler's parser allows the agent.
import robotsParser from 'robots-parser';

const [file, agent, ...paths] = process.argv.slice(2);
const robots = robotsParser('https://example.test/robots.txt', file);
console.log(paths.filter((path) => robots.isAllowed(`https://example.test${path}`, agent)).join(' '));
