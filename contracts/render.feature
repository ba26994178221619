Feature: Pages that need JavaScript
  With --render they are run in Chromium, which has no network but the crawler.

  Background:
    Given the setting CRAWL_TIMEOUT_MS is "120000"

  Scenario: The report suggests --render, which then reads a real app
    Given a client-rendered app at /app/
    And a site to crawl:
      | / | page /app/ |
    When I crawl `{site}`
    And I crawl `{site}`
    And I crawl `{site}`
    Then it prints "--render"
    And the crawl asked for "/app/"
    When I crawl `{site} --render`
    Then the global index holds "/ /app/ /app/install /app/quotas"
    And the stored text of /app/quotas has "nine hundred jobs"
    And the stored text of /app/quotas lacks "enable JavaScript"
    And the title of /app/install is "Installing Marmot"
    And /app/quotas was made by the procedure wuzzy/rendered-experimental
    And / was made by the procedure wuzzy/document-experimental
    And the crawl asked for "/app/ /app/install /app/quotas /app/assets/vue.js /app/assets/vue-router.js /app/assets/app.js /app/content/home.json /app/content/install.json /app/content/quotas.json"
    And a search of the crawled pages gives 4 results

  Scenario: Later crawls neither withdraw rendered pages nor churn them
    Given a client-rendered app at /app/
    When I crawl `{site}/app/ --render`
    And I crawl `{site}/app/ --max-age 0`
    Then the crawl counts unchanged 3
    Given the setting WUZZY_PROCEDURE is "article"
    When I crawl `{site}/app/ --no-render --all`
    Then the crawl counts fresh 3
    And the crawl asked for "/app/ /app/install /app/quotas"
    And the global index holds "/app/ /app/install /app/quotas"
    And /app/quotas has 1 snapshot

  Scenario: A buyer's URL is never rendered
    Given a client-rendered app at /app/
    And the setting WUZZY_ALLOW_PRIVATE is "true"
    When I crawl `{site}/app/ --render --max 1`
    And an index orders "/app/quotas"
    And the worker does what is due
    Then the crawl asked for "/app/quotas"
    And the fetch log of /app/quotas reads "200 thin: the page needs JavaScript to show its text"

  Scenario: The guard, robots.txt and spacing hold for all that a page asks for
    Given / has no text, and runs:
      """
      const fails = (request) => request.then(() => false, () => true);
      new WebSocket('ws://{tcp}/');
      new WebSocket(`ws://${location.host}/socket`);
      new Worker(URL.createObjectURL(new Blob(["fetch('http://{tcp}/'); new WebSocket('ws://{tcp}/')"])));
      const call = new RTCPeerConnection({ iceServers: [{ urls: 'stun:{udp}' }] });
      call.createDataChannel('');
      call.setLocalDescription();
      open('http://{tcp}/');
      navigator.sendBeacon('/beacon');
      document.body.innerHTML = '<iframe src=/frame></iframe><link rel=preconnect href=http://{tcp}>';
      alert('A dialog');
      const refused = [fetch('http://{tcp}/'), fetch('/secret'), fetch('/detour'), fetch('/data', { method: 'POST' })];
      const count = (await Promise.all(refused.map(fails))).filter(Boolean).length;
      say(`${count} were refused, ${(await fetch('/moved')).status} came to ${navigator.userAgent}`);
      """
    And a site to crawl:
      | /secret | page        |
      | /detour | 302 /secret |
      | /moved  | 302 /data   |
      | /data   | page        |
    And its robots.txt has the rule "Disallow: /secret"
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is "200"
    When I crawl `{site} --render`
    Then the stored text of / has "4 were refused, 200 came to WuzzyBot/"
    And the crawl asked for "/ /detour /moved /data"
    And nothing reached the bystander
    And every request named WuzzyBot
    And no site saw two requests within 200 ms

  Scenario: A script that leaves for another page is a redirect, and late text is waited for
    Given / has no text, and runs:
      """
      location.replace('/late');
      """
    And /late has no text, and runs:
      """
      await new Promise(resolve => setTimeout(resolve, 7000));
      for (let frame = 0; frame < 30; frame++) await new Promise(requestAnimationFrame);
      say('At last');
      """
    When I crawl `{site} --render`
    Then the global index holds "/late"

  Scenario: A script that changes only the fragment or the history stays on its page
    Given / has no text, and runs:
      """
      location.hash = '#/start';
      location.replace('#/guide');
      history.pushState(null, '', '/guide');
      setTimeout(() => say('Still here'), 1000);
      """
    When I crawl `{site} --render`
    Then the stored text of / has "Still here"
    And the crawl asked for "/"

  Scenario: A page whose data cannot be had keeps its text
    Given / has no text, and runs:
      """
      say((await fetch('/data')).ok ? 'The manual' : 'Something went wrong');
      """
    And a site to crawl:
      | /data | page, 500 |
    When I crawl `{site} --render`
    And I crawl `{site} --all`
    Then the crawl counts failed 1
    And the stored text of / has "The manual"

  Scenario Outline: A page that cannot be rendered says why, and the next one is rendered
    Given / has no text, and runs:
      """
      <script>
      """
    And /next has no text, and runs:
      """
      say('All is well');
      """
    And its robots.txt has the rule "Disallow: /assets"
    And the setting CRAWL_TIMEOUT_MS is "<timeout>"
    And the setting CRAWL_MIN_HOST_INTERVAL_MS is "1"
    When I crawl `{site} {site}/next --render`
    Then it prints "<reason>"
    And the global index holds "/next"

    Examples:
      | script                                         | reason                                          | timeout |
      | import('/assets/app.js');                      | {site}/assets/app.js: forbidden by robots.txt   | 120000  |
      | for (;;);                                      | did not finish within 20 s                      | 20000   |
      | for (;;) await fetch('/assets').catch(() => 0) | loads more than 300 files                       | 120000  |
      | document.body.dataset.x = 'x'.repeat(11e6);    | larger than 10 MiB                              | 120000  |

  Scenario: Without Chromium, --render says so before anything is fetched
    Given the setting PATH is "/nowhere"
    When I crawl `{site} --render`
    Then it fails with one line that says "no Chromium on the PATH" and "install"
    And the site has had 0 requests in all
