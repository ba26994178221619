// A manual whose navigation and text exist only once this has run.
/* global document, fetch, Vue, VueRouter */
const Chapter = {
  props: ['name'],
  data: () => ({ chapter: null }),
  async created() {
    this.chapter = await (await fetch(`/app/content/${this.name || 'home'}.json`)).json();
    document.title = this.chapter.title;
  },
  template: `
    <main v-if="chapter">
      <h1>{{ chapter.title }}</h1>
      <img src="/app/assets/figure.png" alt="">
      <p>{{ chapter.text }}</p>
    </main>
    <p v-else>Loading…</p>`,
};

const router = VueRouter.createRouter({
  history: VueRouter.createWebHistory('/app/'),
  routes: [{ path: '/:name?', component: Chapter, props: true }],
});

Vue.createApp({
  template: `
    <nav><router-link to="/install">Install</router-link> <router-link to="/quotas">Quotas</router-link></nav>
    <router-view />`,
})
  .use(router)
  .mount('#app');
